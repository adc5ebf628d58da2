"""Whatever the server writes, its verifier reads."""

import io

import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from app.audit.auditor import Auditor
from app.audit.export import numbered_lines
from app.engine.commands import roll_requests, undo
from app.engine.log import size
from app.games.surge_d20 import effect_terms
from app.sdk.kits import effects
from app.sdk.kits.turns import timers
from app.services.auditing import MAX_LINE
from tests.games.surge_d20.party import Party, sheet
from tests.support.cast import KIRA
from tests.support.client import Client
from tests.support.forking import ForkedServer
from tests.support.large import WIDE, as_body, heavy_sheet, modifiers
from tests.support.random_games import GAMES


@pytest.fixture(scope="module")
def one_server(tmp_path_factory):
    with ForkedServer(str(tmp_path_factory.mktemp("largest") / "rollbook.db")) as server:
        yield server.start()


def attempt(client, path, **body):
    """The receipt, or None if the entry would be too large."""
    headers = {"Authorization": f"Bearer {client.token}", "Content-Type": "application/json"}
    response = client.http.post(client.url(path), content=as_body(body), headers=headers)
    assert response.is_success or response.json()["code"] == "entry_too_large", response.text
    return response.json() if response.is_success else None


def verified(export):
    return Auditor(GAMES).run(numbered_lines(io.BytesIO(export)))


@pytest.mark.soak
@settings(max_examples=2, phases=[Phase.explicit, Phase.generate])
@example(letter=WIDE, count=31, visibility="gm", notation="1000d2!")
@given(
    letter=st.sampled_from(["x", "é", '"', "\\", WIDE]),
    count=st.integers(10, 50),
    visibility=st.sampled_from(["public", "private", "gm"]),
    notation=st.sampled_from(["1000d2!", "1000d1000000", "+".join(["1d2!"] * 200)]),
)
def test_the_largest_entries_verify_and_none_is_refused_after_a_die(one_server, letter, count, visibility, notation):
    gm = Client.new_campaign(one_server, "surge-d20")
    ana, options = gm.member(), {"label": letter * 500, "visibility": visibility, "pause": "never"}
    attempt(gm, "G/characters/group", **heavy_sheet(250_000, letter), count=count)

    scores = modifiers(effect_terms.MAX_MODIFIERS // 50, letter)
    hex = {"name": letter * 100, "duration": "encounter", "modifiers": scores}
    power = {"name": "Hex", "resistance": "force", "target_number": 1_000, "damage": 1, "effect": hex}
    caster = attempt(gm, "G/characters", **KIRA | {"powers": [power]})["id"]
    mob = attempt(gm, "G/characters/group", **sheet(letter * 97, "npc", visibility="public"), count=50)
    targets = [character["id"] for character in mob["characters"]]
    seats = [{"character": id, "initiative": int(id == caster)} for id in (caster, *targets)]
    attempt(gm, f"G/encounters/{attempt(gm, 'G/encounters', name='Siege', participants=seats)['id']}/start")
    cast = attempt(gm, "G/rolls/power", actor=caster, power="Hex", targets=targets, **options)
    attempt(gm, "undo", seq=cast["seq"], cascade=True)
    (roll,) = attempt(gm, "rolls", notation=notation, **options)["rolls"]
    if visibility != "public":
        attempt(gm, f"rolls/{roll['id']}/reveal")

    for export in (gm.export(), ana.export()):
        report = verified(export)
        assert (report.failure, report.voids) == (None, [])
        assert max(map(len, export.splitlines())) <= MAX_LINE


def test_a_line_longer_than_any_that_is_now_written_verifies():
    padded = Party().export().replace(b'"parts":', b" " * MAX_LINE + b'"parts":', 1)
    assert verified(padded).sound


def test_a_log_that_was_played_under_looser_limits_verifies(monkeypatch):
    table = Party()
    a, _, _ = table.abc()
    removal = table.do("remove_character", on=table.npc())["seq"]
    table.do("undo", seq=removal)
    table.do("create_group", **sheet("Ogre", "npc"), count=2)
    table.do("request_roll", characters=[a])
    table.act("add_effect", name="Shield", target=a, duration="encounter", modifiers={"defense": 1})
    for module, limit in (
        *(
            (size, "MAX_ENTRY_BYTES"),
            (undo, "MAX_CHARACTERS"),
            (effects, "MAX_EFFECTS"),
            (effect_terms, "MAX_MODIFIERS"),
        ),
        *((timers, "MAX_TIMERS"), (roll_requests, "MAX_REQUESTS"), (roll_requests, "MAX_DECISIONS")),
    ):
        monkeypatch.setattr(module, limit, 0)
    assert table.refusal("request_roll", characters=[a]).code == "too_many_roll_requests"
    report = table.audit()
    assert (report.failure, report.rules.unchecked) == (None, 0)
