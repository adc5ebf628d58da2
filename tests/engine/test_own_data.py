"""Metadata, external ids and journals: who reads them, and that the game goes on as if they were not there."""

import json
import random
from contextlib import suppress

import pytest

from app.engine.log.receipts import in_snapshot
from app.engine.model.refusals import Refusal
from app.engine.state.changes import fold
from app.sdk.testing import Table
from tests.support import own_data
from tests.support.cast import KIRA, OGRE, check_by
from tests.support.moves import play, sight_of
from tests.support.random_games import GAMES, any_move

DIARY = "Dear diary"


class Scene(Table):
    def __init__(self):
        super().__init__(GAMES["surge-d20"])
        self.ana, self.ben = self.member("Ana"), self.member("Ben")
        self.kira = self.character(**KIRA, by=self.ana)

    def edit(self, by=None, **fields):
        return self.do("edit_character", fields, by=by, on=self.kira)

    def everything_read_by(self, member):
        seen = [in_snapshot(record, self.viewer(member), self.translator) for record in self.state().values()]
        return [json.dumps(self.log(member)), self.export(member).decode(), json.dumps(seen)]


@pytest.fixture
def s():
    return Scene()


def test_metadata_is_merged_by_exact_key_and_an_empty_value_removes_one(s):
    s.edit(s.ana, metadata={"token": "a", "Token": " b ", "old": "c"})
    s.edit(s.ana, metadata={"token": "d", "old": ""})
    assert s.sheet(s.kira, s.ben)["metadata"] == {"token": "d", "Token": " b "}
    s.edit(s.ana, clear=["metadata.Token"])
    assert s.edit(s.ana, metadata={"token": "d", "gone": ""})["unchanged"]
    s.edit(s.ana, metadata={"token": ""})
    assert "metadata" not in s.sheet(s.kira)


def test_whoever_sees_a_name_sees_its_metadata_and_not_its_external_id(s):
    own = {"metadata": {"token": "t"}, "external_id": "ogre"}
    ogre = s.character(**OGRE, **own)
    s.character(**OGRE, visibility="hidden", metadata={"token": "SECRET"})
    assert s.sheet(ogre, s.ana)["metadata"] == own["metadata"]
    assert "external_id" not in s.sheet(ogre, s.ana)
    assert not any("SECRET" in text for text in s.everything_read_by(s.ana))


def test_a_members_metadata_is_merged_too(s):
    cy = s.member("Cy", metadata={"colour": "red", "seat": "1"})
    s.do("edit_member", metadata={"seat": "", "hat": "tall"}, on=cy)
    assert s.read("member", cy, s.ana)["metadata"] == {"colour": "red", "hat": "tall"}
    assert s.do("edit_member", name="Cy", on=cy)["unchanged"]


def test_an_encounters_metadata_may_name_a_hidden_character(s):
    ghost = s.character(**OGRE, visibility="hidden")
    made = s.do("create_encounter", name="Crypt", participants=[s.kira, ghost], external_id="c", metadata={"a": "1"})
    fight = made["encounters"][0]["id"]
    s.do("edit_encounter", name="Tomb", metadata={"boss": ghost}, clear=["external_id"], on=fight)
    s.do("start_encounter", on=fight)
    (seen,) = s.listed("encounter", s.ana)
    assert (seen["name"], seen["metadata"], seen.get("external_id")) == ("Tomb", {"a": "1", "boss": ghost}, None)
    assert s.do("edit_encounter", name="Tomb", on=fight)["unchanged"]
    assert s.do("edit_encounter", name=ghost, on=fight)["encounters"][0]["name"] == ghost
    assert s.audit().complete


def test_a_roll_keeps_its_metadata_for_those_who_see_it(s):
    opened = s.do("check", check_by(s.kira, pause="always", visibility="private"), metadata={"m": "SECRET"}, by=s.ana)
    (roll,) = s.answer(opened, by=s.ana)["rolls"]
    assert roll["metadata"] == {"m": "SECRET"}
    amended = s.do("amend", metadata={"n": "2", "M": ""}, on=roll["id"])["rolls"]
    assert next(new for new in amended if new.get("amends"))["metadata"] == {"m": "SECRET", "n": "2"}
    assert not any("SECRET" in text for text in s.everything_read_by(s.ben))


def test_a_judged_roll_keeps_the_metadata_that_it_was_asked_with(s):
    asked = s.do("check", check_by(s.kira), ask_gm=True, metadata={"a": "1"}, by=s.ana)
    assert "metadata" not in asked["summary"]
    request = s.answer(asked)["decisions"][0]["request"]
    (roll,) = s.do("check", check_by(s.kira), request=request, metadata={"b": "2"}, by=s.ana)["rolls"]
    assert roll["metadata"] == {"a": "1", "b": "2"}


def test_a_journal_is_read_by_its_owner_and_the_gm_alone(s):
    s.edit(s.ana, journal=DIARY)
    s.character(**KIRA, journal=DIARY, by=s.ana)
    s.do("import_characters", characters=[KIRA | {"journal": DIARY, "owner": s.ana}])
    s.do("create_group", KIRA, journal=DIARY, count=2)
    s.do("remove_character", on=s.kira)
    s.do("undo", seq=s.seq)
    s.do("disclose", everything=True)
    assert s.sheet(s.kira, s.ana)["journal"] == s.sheet(s.kira)["journal"] == DIARY
    assert all(DIARY in text for member in (s.ana, s.gm) for text in s.everything_read_by(member))
    assert not any(DIARY in text for text in s.everything_read_by(s.ben))
    assert all(s.audit(member).complete for member in (s.gm, s.ana, s.ben))
    s.do("disclose", characters=[s.kira], notes=True)
    assert DIARY in s.export(s.ben).decode()
    assert s.audit(s.ben).complete


def test_a_journal_goes_with_its_character_to_a_new_owner(s):
    s.edit(s.ana, journal=DIARY)
    s.edit(owner=s.ben)
    s.edit(s.ben, journal="Mine now")
    assert "journal" not in s.sheet(s.kira, s.ana)
    assert not any("Mine now" in text for text in s.everything_read_by(s.ana))


@pytest.mark.parametrize("texts", [(DIARY, "More", ""), ("(sealed)", DIARY, "(sealed)")])
def test_journals_leave_every_entry_checked_in_everyones_audit(s, texts):
    for text in texts:
        s.edit(s.ana, journal=text)
        s.edit(**s.sheet(s.kira) | {"defense": s.seq})
        s.do("check", check_by(s.kira), by=s.ana)
    s.edit(journal="From the GM")
    assert all(s.audit(member).complete for member in (s.gm, s.ana, s.ben))
    s.do("undo", seq=s.seq)
    s.do("disclose", everything=True)
    assert all(s.audit(member).complete for member in (s.gm, s.ana, s.ben))


def test_a_journal_moves_the_version_that_its_owner_holds(s):
    versions = [s.sheet(s.kira, s.ana)["version"]]
    s.edit(s.ana, journal=DIARY)
    versions.append(s.sheet(s.kira, s.ana)["version"])
    s.do("undo", seq=s.seq)
    assert [*versions, s.sheet(s.kira, s.ana)["version"]] == [1, 2, 3]


def test_only_a_pc_has_a_journal(s):
    assert s.refusal("create_character", OGRE, journal=DIARY).field == "journal"
    s.edit(journal=DIARY)
    assert s.refusal("edit_character", kind="npc", on=s.kira).field == "journal"
    s.edit(kind="npc", journal="")
    assert s.audit().complete


OWN = {"notes": "Cursed", "journal": DIARY, "metadata": {"token": "t"}, "external_id": "kira"}


@pytest.mark.parametrize("field", OWN)
@pytest.mark.parametrize("cascade", [False, True])
def test_own_data_is_not_in_the_way_of_an_undo_and_outlasts_it(s, field, cascade):
    s.edit(soak="never")
    hit = s.do("damage", character=s.kira, amount=4)["seq"]
    assert s.sheet(s.kira)["vitality"] == 16
    noted = s.edit(**{field: OWN[field]})["seq"]
    assert noted not in s.do("undo", seq=hit, cascade=cascade)["undoes"]
    assert (s.sheet(s.kira)["vitality"], s.sheet(s.kira)[field]) == (20, OWN[field])
    s.do("disclose", everything=True)
    assert s.audit(s.ben).complete


def test_a_later_note_is_still_in_the_way_of_an_earlier_one_and_of_the_character_itself(s):
    first, second = s.edit(notes="One", defense=1)["seq"], s.edit(notes="Two")["seq"]
    assert s.refusal("undo", seq=first).entries == [second]
    assert s.do("undo", seq=first - 1, cascade=True)["undoes"] == [first - 1, first, second]
    s.do("disclose", everything=True)
    assert s.audit(s.ben).complete


def test_undoing_a_change_of_visibility_cannot_leave_an_external_id_on_show(s):
    ogre = s.character(**OGRE)
    shown = s.do("edit_character", visibility="public", on=ogre)["seq"]
    s.do("edit_character", external_id="ogre", on=ogre)
    assert s.refusal("undo", seq=shown).code == "changed_since"


def test_a_reroll_keeps_the_data_that_its_target_was_given_since(s):
    ogre = s.character(**OGRE)
    s.do("attack", actor=s.kira, target=ogre, pause="never", script=[(20, 15)], by=s.ana)
    assert s.sheet(ogre)["vitality"] < 40
    s.do("edit_character", notes="Angry", metadata={"token": "t"}, on=ogre)
    s.do("reroll", character=s.kira, script=[(20, 2)], by=s.ana)
    assert [s.sheet(ogre)[field] for field in ("vitality", "notes", "metadata")] == [40, "Angry", {"token": "t"}]


@pytest.mark.soak(but={"game": "freeform", "seed": 0})
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("game", GAMES)
def test_with_much_own_data_every_log_folds_to_its_snapshot_and_is_checked_once_disclosed(game, seed):
    rng, table = random.Random(seed), Table(GAMES[game])
    for _ in range(220):
        sight = sight_of(table)
        is_own = len(sight.characters) > 4 and rng.random() < 0.4
        with suppress(Refusal):
            play(
                table, own_data.next_move(table.rules, rng, sight) if is_own else any_move(game, rng, sight, table.seq)
            )
    assert {"import_characters", "edit_character", "undo"} <= {entry["type"] for entry in table.log()}
    assert b"Day " in table.export()
    for member in (member["id"] for member in table.listed("member")):
        state, viewer = {}, table.viewer(member)
        for change in (c for entry in table.log(member) for c in entry["changes"] if c["entity"].startswith("char")):
            fold(state, change)
        shown = {record.key: in_snapshot(record, viewer, table.translator) for record in table.source.live("character")}
        assert state == {key: doc for key, doc in shown.items() if doc}
        assert table.audit(member).sound
    table.do("disclose", everything=True)
    assert all(table.audit(member["id"]).complete for member in table.listed("member"))


def test_undoing_a_handover_does_not_pass_the_new_owners_journal_to_the_old(s):
    handed = s.edit(owner=s.ben)["seq"]
    written = s.edit(s.ben, journal=DIARY)["seq"]
    assert s.refusal("undo", seq=handed).entries == [written]
    s.do("undo", seq=handed, cascade=True)
    assert not any(DIARY in text for text in s.everything_read_by(s.ana))
    assert all(s.audit(member).sound for member in (s.gm, s.ana, s.ben))
