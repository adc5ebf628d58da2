"""What a player can check before and after a disclosure, and what stays sealed."""

import json
import random
from contextlib import suppress

import pytest

from app.engine.model.refusals import Refusal
from app.sdk.testing import Table
from app.sdk.testing.random_play import players_of
from tests.audit.forgery import audit
from tests.support.cast import BO, KIRA, OGRE, RAIDER
from tests.support.exports import without_hex
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, MARKER, any_move

NOTES = (f"{MARKER} note".encode(), f"{MARKER} plans".encode())


def random_campaign(game, seed):
    rng, table = random.Random(seed), Table(GAMES[game])
    for _ in range(240):
        with suppress(Refusal):
            play(table, any_move(game, rng, sight_of(table), table.seq))
    # Random play need not have written one.
    table.do("edit_character", on=table.listed("character")[0]["id"], notes=NOTES[0].decode())
    return table


def opened_changes(export):
    for line in map(json.loads, export.splitlines()):
        for piece in line.get("opened", {}).get("pieces", ()):
            yield from json.loads(piece["body"]).get("changes", ())


@pytest.mark.soak(but={"game": "sol-fracta", "seed": 7})
@pytest.mark.parametrize("seed", [3, 4, 7])
@pytest.mark.parametrize("game", GAMES)
def test_each_disclosure_checks_more_and_everything_leaves_nothing_unchecked(game, seed):
    table = random_campaign(game, seed)
    ana, npcs = players_of(table)[0], [c for c in table.listed("character") if c["kind"] == "npc"]
    before = table.audit(ana)
    assert (before.sound, before.complete, MARKER.encode() in table.export(ana)) == (True, False, False)

    chosen = [npc["id"] for npc in npcs[::2]]
    table.do("disclose", characters=chosen)
    some, export = table.audit(ana), table.export(ana)
    assert some.sound, some.failure
    assert some.rules.unchecked < before.rules.unchecked
    sheets = {change["entity"] for change in opened_changes(export) if change["entity"].startswith("character:")}
    assert sheets <= {f"character:{id}" for id in chosen}
    unknown = [npc["id"] for npc in npcs[1::2] if npc["id"] not in json.dumps(table.log(ana))]
    assert [id for id in unknown if id.encode() in export] == []

    table.do("disclose", everything=True)
    assert any(note in table.export() for note in NOTES)
    for member in players_of(table):
        report = table.audit(member)
        assert (report.failure, report.complete, report.unchecked_because) == (None, True, [])
        assert not any(note in table.export(member) for note in NOTES)


class Fight:
    """Kira against two NPCs whose numbers appear nowhere else."""

    def __init__(self):
        self.table = table = Table(GAMES["surge-d20"])
        self.ana = table.member()
        self.kira = table.character(by=self.ana, **KIRA | {"soak": "never"})
        self.guard = table.character(**OGRE | {"name": "Guard", "max_vitality": 7717, "notes": "Takes bribes"})
        self.thief = table.character(**OGRE | {"name": "Thief", "max_vitality": 8818, "notes": "The heir"})

    def attack(self, actor, target):
        by = self.ana if actor == self.kira else None
        return self.table.do("attack", by=by, actor=actor, target=target, weapon="sword", pause="never")

    def report(self):
        return self.table.audit(self.ana)

    def shows(self, *texts):
        export = without_hex(self.table.export(self.ana))
        return [text for text in texts if text.encode() in export]


def test_the_verdict_says_what_is_unchecked_and_whom_to_ask_for():
    fight = Fight()
    for _ in range(3):
        fight.attack(fight.kira, fight.guard)
    assert fight.report().verdict == (
        "No sign of tampering. 5 of 8 entries involve the GM's secrets, so their rules are not checked. "
        "Ask the GM to disclose Guard and Thief."
    )
    fight.table.do("disclose", characters=[fight.guard, fight.thief])
    assert fight.report().verdict == "No sign of tampering, and nothing is unchecked in 9 entries."


def test_disclosing_one_npc_shows_nothing_of_another_and_an_entry_on_both_stays_unchecked():
    fight = Fight()
    fight.attack(fight.kira, fight.guard)
    fight.attack(fight.kira, fight.thief)
    fight.attack(fight.guard, fight.thief)
    fight.table.do("disclose", characters=[fight.guard])
    assert fight.shows("7717", "8818", "bribes", "heir") == ["7717"]
    (reason,) = fight.report().unchecked_because
    # Its creation, Kira's attack, and the Guard's.
    assert (reason.count, reason.reason) == (3, "They involve the secrets of Thief. Ask the GM to disclose Thief.")


def test_notes_show_only_when_asked_for_and_later_entries_are_sealed_again():
    fight = Fight()
    fight.table.do("edit_character", on=fight.guard, notes="Has a twin")
    fight.table.do("disclose", everything=True)
    assert (fight.report().complete, fight.shows("bribes", "twin", "heir")) == (True, [])
    fight.table.do("disclose", characters=[fight.guard], notes=True)
    assert (fight.report().complete, fight.shows("bribes", "twin", "heir")) == (True, ["bribes", "twin"])
    fight.table.do("edit_character", on=fight.guard, max_vitality=9919, notes="Is dead")
    assert (fight.report().rules.unchecked, fight.shows("9919", "dead")) == (1, [])


def test_a_blind_roll_counts_as_unchecked_dice_until_everything_is_disclosed():
    fight = Fight()
    fight.table.do("check", by=fight.ana, actor=fight.kira, attribute="force", visibility="gm", pause="never")
    fight.table.do("disclose", characters=[fight.guard, fight.thief, fight.kira])
    assert (fight.report().dice.unchecked, fight.report().complete) == (1, False)
    fight.table.do("disclose", everything=True)
    assert (fight.report().dice.passed, fight.report().complete) == (1, True)


def test_an_older_export_with_its_continuation_is_sound_and_says_to_download_again():
    fight = Fight()
    fight.attack(fight.kira, fight.guard)
    older, seq = fight.table.export(fight.ana), fight.table.seq
    fight.table.do("disclose", everything=True)
    report = audit(older + b"".join(fight.table.export(fight.ana).splitlines(keepends=True)[seq:]))
    assert (report.sound, report.complete) == (True, False)
    assert "Download the export again" in report.verdict


def encounter_with_npcs(game):
    """Returns the table, Ana, her PC, another PC, and the encounter."""
    table = Table(GAMES[game])
    pc, npc = (KIRA | {"soak": "never"}, OGRE) if game == "surge-d20" else (BO, RAIDER)
    ana = table.member()
    hero, friend = table.character(by=ana, **pc), table.character(by=ana, **pc | {"name": "Jo"})
    cast = [hero, friend, table.character(**npc), table.character(**npc | {"visibility": "hidden"})]
    (encounter,) = table.do("create_encounter", name="Brawl", participants=cast)["encounters"]
    return table, ana, hero, friend, encounter["id"]


def test_a_players_initiative_is_proved_at_once_beside_a_hidden_npcs():
    table, ana, *_, encounter = encounter_with_npcs("surge-d20")
    table.do("start_encounter", on=encounter)
    dice = table.audit(ana).dice
    assert (dice.passed, dice.unchecked) == (1, 1)
    assert [die["k"] for roll in table.log(ana)[-1]["rolls"] for die in roll["dice"]] == [0, 1, 2]


def test_a_declaration_against_a_pc_is_checked_at_once_though_npcs_stand_by():
    table, ana, hero, friend, encounter = encounter_with_npcs("sol-fracta")
    before = table.audit(ana).rules
    table.do("declare", by=ana, on=encounter, actor=hero, target=friend, essence="biological", weapons=["blade"])
    after = table.audit(ana).rules
    assert (after.passed, after.unchecked) == (before.passed + 1, before.unchecked)


@pytest.mark.parametrize(
    "alter",
    [
        lambda opened: opened["index"].update(body=opened["index"]["body"] + " "),
        lambda opened: opened["pieces"][-1].update(body="{}"),
        lambda opened: opened.update(parts=[{"index": 0, "salt": "0" * 64, "body": "{}"}]),
        lambda opened: opened.pop("index"),
    ],
)
def test_what_is_opened_cannot_be_altered_or_added_to(alter):
    fight = Fight()
    fight.table.do("disclose", everything=True)
    lines = [json.loads(line) for line in fight.table.export(fight.ana).splitlines()]
    alter(lines[3]["opened"])
    failure = audit("\n".join(map(json.dumps, lines)).encode()).failure
    assert (failure.check, failure.seq) == ("chain", 4)
