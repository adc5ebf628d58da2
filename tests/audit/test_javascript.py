"""examples/verify.mjs is a second implementation of the chain and dice checks."""

import gzip
import json
import os
import random
import shutil
import subprocess
from contextlib import suppress
from functools import cache, partial

import pytest

from app.audit.chain import GENESIS, Sealed, entry_hash, export_line, seal
from app.audit.opening import Disclosed
from app.engine.model.refusals import Refusal
from app.engine.state.records import SealedPart
from app.sdk.testing.table import SIGNER, Table
from tests.audit.forgery import ANAS_CHECK, LAST_CHECK, at, audit, forged, game
from tests.audit.golden import path_of
from tests.audit.test_pinned import as_the_first_player
from tests.audit.test_tampering import change_face, redraw, without_part
from tests.support.cast import KIRA, OGRE, check_by, party
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, any_move
from tests.support.server import ROOT

# A verifier that someone saved from a release must accept every later export.
SCRIPTS = [ROOT / "examples/verify.mjs", *sorted((ROOT / "tests/audit/released").glob("*/verify.mjs"))]
FIRST_RELEASE = ROOT / "tests/audit/released/0.1.0/verify.mjs"


def run(script, folder, export, *arguments):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    (folder / "log.jsonl").write_bytes(export)
    command = ["node", script, folder / "log.jsonl", *arguments]
    # Node would read these certificates at each start, which takes longer than most checks.
    env = {name: value for name, value in os.environ.items() if name != "NODE_EXTRA_CA_CERTS"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    report = json.loads(done.stdout or pytest.fail(done.stderr))
    assert done.returncode == (0 if report["sound"] else 2 if report.get("unreadable") else 1)
    return report


@pytest.fixture(params=SCRIPTS, ids=lambda path: path.parent.name)
def verify(request, tmp_path):
    return partial(run, request.param, tmp_path)


@pytest.fixture
def latest(tmp_path):
    return partial(run, SCRIPTS[0], tmp_path)


def test_it_agrees_with_rollbook_on_a_real_export(server, verify):
    p = party(server)
    rerolled = p.ana.answer(p.ana.post("G/rolls/check", **check_by(p.hero, pause="always", surge=True)), "reroll")
    p.gm.post(f"G/rolls/{rerolled['rolls'][0]['id']}/amend", target_number=1, pause="never")
    blind, _ = (p.ben.post("G/rolls/check", **check_by(p.friend, visibility="gm"))["rolls"][0] for _ in range(2))
    p.gm.post(f"rolls/{blind['id']}/reveal")
    p.gm.post("undo", seq=blind["seq"])
    for member, proved in ((p.gm, 4), (p.ana, 3)):
        ours = member.verify()
        theirs = verify(b"\xef\xbb\xbf" + member.export().replace(b"\n", b"\r\n\r\n"), ours.public_key)
        assert (
            (theirs["sound"], theirs["hash"], theirs["proved"])
            == (ours.sound, ours.hash, ours.dice.passed)
            == (True, ours.hash, proved)
        )


@pytest.mark.soak(but={"rules": GAMES["freeform"]})
@pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
def test_it_accepts_random_play_in_either_view(verify, rules):
    export = gzip.decompress(path_of(rules).read_bytes())
    assert [verify(copy)["sound"] for copy in (export, as_the_first_player(export))] == [True, True]


def test_it_catches_tampering(verify):
    honest = game()[0].export()
    lines = honest.splitlines(keepends=True)
    assert verify(honest)["sound"]
    assert "another key" in verify(honest, "00" * 32)["reason"]
    for export, line in (
        (honest.replace(b"opens", b"opent"), 1),
        (b"".join(lines[:3] + lines[4:]), 4),
        (b"".join(lines[:-1]), len(lines)),
        (b"".join([*lines[:2], without_part(lines[2], 0), *lines[3:]]), 3),
        (forged(at(ANAS_CHECK, lambda body: change_face(body, in_draw=True, in_roll=True))), ANAS_CHECK),
        (forged(at(ANAS_CHECK, lambda body: change_face(body, in_draw=False, in_roll=True))), ANAS_CHECK),
        (forged(at(ANAS_CHECK, lambda body: redraw(body, bytes(32)))), ANAS_CHECK),
        (forged(at(LAST_CHECK, lambda body: body.pop("draw"))), LAST_CHECK),
    ):
        assert verify(export).get("line") == line


@pytest.mark.parametrize(("above", "below"), [(b"```json\n", b"```\n"), (b"Here is the log:\n", b""), (b"", b"```")])
def test_other_text_around_an_export_makes_it_unreadable_and_not_altered(latest, above, below):
    assert latest(above + game()[0].export() + below)["unreadable"]


def test_other_text_inside_an_export_or_a_damaged_first_entry_is_an_alteration(latest):
    honest = game()[0].export()
    for export in (honest.replace(b"\n", b"\n```\n", 1), honest[1:]):
        report = latest(export)
        assert (report["sound"], "unreadable" in report) == (False, False)


def start_fight(table, hidden=2, in_the_open=True):
    """Its last entry rolls initiative in the open, and for the hidden NPCs from the GM's reserve."""
    ana = table.member()
    pc = table.character(by=ana, **KIRA)
    npcs = [table.character(**OGRE | {"visibility": visibility}) for visibility in ("name_only", *["hidden"] * hidden)]
    cast = [pc, *npcs] if in_the_open else npcs[1:]
    made = table.do("create_encounter", name="Ambush", participants=[{"character": id} for id in cast])
    encounter = made["encounters"][0]["id"]
    rolls = table.do("start_encounter", on=encounter)["rolls"]
    return ana, encounter, [roll["id"] for roll in rolls if roll["actor"] in npcs[1:]]


@cache
def stages():
    """Each stage's name, with the GM's export and a player's."""
    table = Table(GAMES["surge-d20"])
    ana, encounter, hidden = start_fight(table)
    pc, *npcs = (character["id"] for character in table.listed("character"))
    steps = {
        "blind roll": partial(table.do, "check", by=ana, **check_by(pc, visibility="gm")),
        "one revealed": partial(table.do, "reveal", on=hidden[0]),
        "both revealed": partial(table.do, "reveal", on=hidden[1]),
        "hidden roll": partial(table.do, "check", **check_by(npcs[1])),
        "character": partial(table.do, "disclose", characters=npcs[1:2]),
        "encounter": partial(table.do, "disclose", encounter=encounter),
        "everything": partial(table.do, "disclose", everything=True),
        "notes": partial(table.do, "disclose", everything=True, notes=True),
    }
    exports = {"fight": (table.export(), table.export(ana))}
    for name, step in steps.items():
        step()
        exports[name] = (table.export(), table.export(ana))
    return exports


@cache
def played(name, seed):
    """The GM's export and two players', before any disclosure and after each of two."""
    rng, table = random.Random(seed), Table(GAMES[name])
    for _ in range(300):
        with suppress(Refusal):
            play(table, any_move(name, rng, sight_of(table), table.seq))
    players = [member["id"] for member in table.listed("member") if member["role"] != "gm"]
    npcs = [character["id"] for character in table.listed("character") if character["kind"] == "npc"]
    exports = [table.export(by) for by in (None, *players[:2])]
    for scope in ({"characters": npcs[: len(npcs) // 2 + 1]}, {"everything": True}):
        table.do("disclose", **scope)
        exports += [table.export(by) for by in (None, *players[:2])]
    return exports


@cache
def disclosed_from_0_1_0():
    """A player's export, once everything is disclosed."""
    *lines, checkpoint = gzip.decompress((ROOT / "tests/releases/0.1.0/surge-d20.jsonl.gz").read_bytes()).splitlines()
    disclosed = Disclosed([{"through": len(lines), "characters": [], "everything": True, "notes": True}])
    export, hears = [], "table".__eq__
    for seq, line in enumerate(map(json.loads, lines), start=1):
        listed = zip(json.loads(line["header"])["parts"], line["parts"], strict=True)
        parts = [SealedPart(named["audience"], part["salt"], part["body"]) for named, part in listed]
        entry = Sealed(seq, entry_hash(line["header"]), line["header"], parts)
        export.append(entry.line(hears, disclosed.opened(entry, hears)))
    return b"".join(export) + checkpoint


def new_exports():
    return [*(export for pair in stages().values() for export in pair), disclosed_from_0_1_0()]


def assert_same_counts(latest, exports):
    for export in exports:
        ours, theirs = audit(export), latest(export)
        assert (ours.failure, theirs.get("reason")) == (None, None)
        assert (theirs["proved"], theirs["unproved"]) == (ours.dice.passed, ours.dice.unchecked)


PLAYS = [(name, seed) for name in GAMES for seed in (1, 2)]


def test_it_accepts_reserves_reveals_and_each_kind_of_disclosure(verify):
    exports = new_exports()
    for key in (b"reserve_draw", b"all_dice", b"reveal_pieces", b'"opened":{"index"', b'"opened":{"parts"'):
        assert any(key in export for export in exports), key
    assert [verify(export).get("reason") for export in exports] == [None] * len(exports)


@pytest.mark.soak
@pytest.mark.parametrize(("name", "seed"), PLAYS)
def test_0_1_0_accepts_random_play_before_and_after_disclosure(tmp_path, name, seed):
    assert {run(FIRST_RELEASE, tmp_path, export).get("reason") for export in played(name, seed)} == {None}


@pytest.mark.soak
@pytest.mark.parametrize(("name", "seed"), PLAYS)
def test_it_counts_the_draws_of_random_play_as_rollbook_does(latest, name, seed):
    assert_same_counts(latest, played(name, seed))


def test_it_counts_reserves_and_opened_draws_as_rollbook_does(latest):
    assert_same_counts(latest, new_exports())


@pytest.mark.parametrize(("hidden", "in_the_open"), [(1, True), (2, False)])
def test_hidden_initiative_can_be_revealed_in_turn_and_then_disclosed(latest, tmp_path, hidden, in_the_open):
    table = Table(GAMES["surge-d20"])
    ana, _, rolls = start_fight(table, hidden, in_the_open)
    exports = []
    for roll in rolls:
        table.do("reveal", on=roll)
        exports.append(table.export(ana))
    assert latest(exports[-1])["unproved"] == 0
    table.do("disclose", everything=True)
    exports += [table.export(ana), table.export()]
    assert_same_counts(latest, exports)
    assert {run(FIRST_RELEASE, tmp_path, export).get("reason") for export in exports} == {None}


def test_a_hidden_draw_is_unproved_until_it_is_revealed_or_disclosed(latest):
    assert {name: latest(player)["unproved"] for name, (_, player) in stages().items()} == {
        "fight": 1,
        "blind roll": 2,
        "one revealed": 2,
        "both revealed": 1,
        "hidden roll": 2,
        "character": 1,
        "encounter": 1,
        "everything": 0,
        "notes": 0,
    }


def test_the_verdict_says_what_was_not_proved_and_what_would_prove_it(latest):
    assert latest(stages()["blind roll"][1])["verdict"] == (
        "No sign of tampering in the chain of 9 entries, its signature, or 1 draw of dice. "
        "2 draws out of your sight cannot be proved. Ask the GM to reveal the rolls, or to disclose everything. "
        "The signing key was not compared with one that you knew beforehand. "
        "No rules were checked: rollbook verify does that."
    )
    disclosed = stages()["everything"][1]
    assert latest(disclosed, SIGNER.public_key)["verdict"].endswith(
        "or 4 draws of dice. No rules were checked: rollbook verify does that."
    )
    # As a follower's copy has them, who fetched each line before the disclosure.
    stale = edited(disclosed, lambda line: line.pop("opened", None))
    assert "Download the export again from the start" in latest(stale)["verdict"]
    assert latest(disclosed[:-10])["verdict"].startswith("Altered at line")


def edited(export, edit, only=None):
    lines = [json.loads(line) for line in export.splitlines()]
    for line in [lines[only - 1]] if only else lines:
        edit(line)
    return b"".join(map(export_line, lines))


def spoil(given):
    given["body"] += " "


FIGHT = 8
OPENED_EDITS = {
    "index": (lambda opened: spoil(opened["index"]), "an index of pieces is altered"),
    "no index": (lambda opened: opened.pop("index"), "an index of pieces is altered"),
    "first piece": (lambda opened: spoil(opened["pieces"][0]), "a piece is altered"),
    "last piece": (lambda opened: spoil(opened["pieces"][-1]), "a piece is altered"),
    "salt": (lambda opened: opened["pieces"][0].update(salt="00" * 32), "a piece is altered"),
}


@pytest.mark.parametrize(("edit", "reason"), OPENED_EDITS.values(), ids=OPENED_EDITS)
def test_it_catches_an_altered_opening(latest, edit, reason):
    report = latest(edited(stages()["everything"][1], lambda line: edit(line["opened"]), only=FIGHT))
    assert (report.get("line"), report.get("reason")) == (FIGHT, reason)


def test_it_catches_an_altered_opening_of_a_0_1_0_entry(latest):
    export = disclosed_from_0_1_0()
    number = next(number for number, line in enumerate(export.splitlines(), start=1) if b'"opened":' in line)
    report = latest(edited(export, lambda line: spoil(line["opened"]["parts"][0]), only=number))
    assert (report.get("line"), report.get("reason")) == (number, "an opened part is altered")


def with_last_entry_forged(table, tamper):
    """A dishonest server hashes and signs the entry anew, once `tamper(bodies)` has had its way."""
    last = table.entries.pop()
    header, parts = json.loads(last.header), last.bodies()
    tamper([part.body for part in parts])
    entry = seal(table.campaign, last.seq, header["prev"], header["at"], parts, header.get("commitments", {}))
    table.entries.append(entry)


def reserve_of(bodies):
    return next(body for body in bodies if "reserve_draw" in body)


def reserved_dice(bodies):
    return [die for body in bodies for roll in body.get("rolls", ()) for die in roll["dice"] if "reserve" in die]


def other_faces(dice):
    for die in dice:
        die["face"] = die["face"] % 20 + 1


def without_reserved_dice(bodies):
    for roll in (roll for body in bodies for roll in body.get("rolls", ())):
        roll["dice"] = [die for die in roll["dice"] if "reserve" not in die]


def with_all_dice_that_disagree(bodies):
    roll = bodies[0]["rolls"][0]
    roll["all_dice"] = [dict(die) for die in roll["dice"]]
    other_faces(roll["dice"])


RESERVE_FORGERIES = {
    "the secret is not the one committed to": lambda bodies: reserve_of(bodies)["reserve_draw"].update(secret=GENESIS),
    "die 0 is not what the secret gives": lambda bodies: other_faces(
        [*reserved_dice(bodies), *reserve_of(bodies)["reserve_draw"]["dice"]]
    ),
    "die 0 is not shown as it was drawn": lambda bodies: other_faces(reserved_dice(bodies)),
    "it shows dice, and no draw": lambda bodies: reserve_of(bodies).pop("reserve_draw"),
    "a drawn die is not shown": without_reserved_dice,
    "it spends a reserve, and shows no draw for it": lambda bodies: (
        without_reserved_dice(bodies),
        reserve_of(bodies).pop("reserve_draw"),
    ),
    "a roll shows a die that was never drawn": lambda bodies: reserved_dice(bodies)[0].update(reserve="table"),
}


@pytest.mark.parametrize(("reason", "tamper"), RESERVE_FORGERIES.items(), ids=RESERVE_FORGERIES)
def test_a_forged_reserve_is_caught_by_the_gm_and_after_disclosure_by_a_player(latest, reason, tamper):
    table = Table(GAMES["surge-d20"])
    ana, _, _ = start_fight(table)
    with_last_entry_forged(table, tamper)
    assert latest(table.export(ana))["unproved"] == 1
    table.do("disclose", everything=True)
    for export in (table.export(), table.export(ana)):
        report = latest(export)
        assert (report.get("line"), report.get("reason")) == (FIGHT, reason)


def test_it_catches_two_lists_of_dice_that_disagree(latest):
    table = Table(GAMES["surge-d20"])
    ana, _, _ = start_fight(table)
    with_last_entry_forged(table, with_all_dice_that_disagree)
    assert latest(table.export(ana)).get("reason") == "a roll's two lists of dice disagree"


REVEAL_FORGERIES = {
    "roll": (lambda given: spoil(given["pieces"][0]), "a piece is altered"),
    "draw": (lambda given: spoil(given["pieces"][-1]), "a piece is altered"),
    "index": (lambda given: spoil(given["index"]), "an index of pieces is altered"),
    "entry": (lambda given: given.update(seq=FIGHT - 1), "an index of pieces is altered"),
}


@pytest.mark.parametrize(("edit", "reason"), REVEAL_FORGERIES.values(), ids=REVEAL_FORGERIES)
def test_it_catches_a_forged_reveal_of_pieces(latest, edit, reason):
    table = Table(GAMES["surge-d20"])
    ana, _, hidden = start_fight(table)
    for roll in hidden:
        table.do("reveal", on=roll)
    with_last_entry_forged(table, lambda bodies: edit(bodies[0]["reveal_pieces"][0]))
    report = latest(table.export(ana))
    assert (report.get("line"), report.get("reason")) == (table.seq, reason)
