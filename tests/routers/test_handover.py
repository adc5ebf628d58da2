"""A revoked member's characters and decisions go to the GM, and from there to whoever takes them over."""

import pytest

from tests.support.cast import KIRA, OGRE, check_by, party
from tests.support.large import WIDE
from tests.support.random_games import GAMES
from tests.support.random_table import RandomTable


def waiting(gm):
    return [decision["waits_for"] for decision in gm.get("decisions")["items"]]


def ask_for_a_roll(p, **more):
    return p.gm.post("G/roll-requests", characters=[p.hero], command="check", attribute="force", **more)


def test_characters_and_decisions_pass_to_the_gm_and_on_to_a_newcomer(server):
    p = party(server)
    ask_for_a_roll(p)
    p.ana.post("G/rolls/check", **check_by(p.hero, pause="always", dice={"d20": [5]}))
    assert waiting(p.gm) == [p.ana.id] * 2
    receipt = p.gm.delete(f"members/{p.ana.id}")
    assert receipt["summary"] == "Ana is no longer a member. The GM takes over what Ana played."
    assert "owner" not in p.ben.get(f"characters/{p.hero}")
    assert waiting(p.gm) == ["gm"] * 2
    cy = p.gm.member("Cy", characters=[p.hero])
    assert waiting(cy) == [cy.id] * 2
    for decision in reversed(cy.get("decisions")["items"]):
        cy.answer(decision)
    assert p.gm.verify().complete
    assert p.ben.verify().sound
    assert cy.verify().sound


def test_a_decision_with_no_character_passes_to_the_gm(server):
    p = party(server)
    p.ana.post("rolls", notation="1d6!", dice={"dice": [6]})
    assert waiting(p.gm) == [p.ana.id]
    p.gm.delete(f"members/{p.ana.id}")
    assert waiting(p.gm) == ["gm"]
    p.gm.answer(p.gm.get("decisions")["items"][0])
    assert p.gm.verify().complete


def test_a_roll_request_follows_an_edit_of_the_owner(server):
    p = party(server)
    ask_for_a_roll(p)
    p.gm.patch(f"G/characters/{p.hero}", owner=p.ben.id)
    assert waiting(p.ben) == [p.ben.id]


def test_nothing_waits_for_a_member_who_becomes_a_spectator(server):
    p = party(server)
    asked = ask_for_a_roll(p)
    answered = p.ana.answer(asked, asked["decisions"][0]["options"][-1]["id"])
    p.gm.patch(f"members/{p.ana.id}", role="spectator")
    assert "owner" not in p.gm.get(f"characters/{p.hero}")
    p.gm.post("undo", seq=answered["seq"])
    assert waiting(p.gm) == ["gm"]
    cy = p.gm.member("Cy", characters=[p.hero])
    assert waiting(cy) == [cy.id]
    assert p.gm.verify().complete
    assert p.ana.verify().sound


def test_a_member_with_too_many_characters_for_one_entry_is_revoked_again(server):
    p = party(server)
    for _ in range(2):
        group = p.gm.post("G/characters/group", **KIRA, owner=p.ana.id, count=50)
    p.gm.post("G/roll-requests", characters=[group["characters"][-1]["id"]], command="check", attribute="force")
    assert "again" in p.gm.delete(f"members/{p.ana.id}")["warnings"][0]
    assert "warnings" not in p.gm.delete(f"members/{p.ana.id}")
    assert waiting(p.gm) == ["gm"]
    assert p.gm.refused("DELETE", f"members/{p.ana.id}")["code"] == "member_revoked"
    assert p.gm.verify().complete
    assert p.ben.verify().sound


def leave(gm, member, how):
    path = f"members/{member.id}"
    return gm.delete(path) if how == "revoked" else gm.patch(path, role=how)


@pytest.mark.parametrize("how", ["revoked", "spectator"])
def test_a_repeat_hands_over_the_rest_of_many_decisions(server, how):
    p = party(server)
    for _ in range(101):
        p.ana.post("rolls", notation="1d6!", dice={"dice": [6]})
    assert "again" in leave(p.gm, p.ana, how)["warnings"][0]
    assert "warnings" not in leave(p.gm, p.ana, how)
    assert p.gm.get("decisions", waits_for=p.ana.id)["items"] == []
    assert p.gm.verify().complete


@pytest.mark.soak
def test_open_rolls_that_would_overfill_an_entry_do_not_stop_a_revocation(server):
    p = party(server)
    metadata = {f"key{n}": WIDE * 1200 for n in range(50)}
    heroes = p.gm.post("G/characters/group", **KIRA, owner=p.ana.id, count=18)["characters"]
    for hero in heroes:
        p.ana.post("rolls", notation="1d6!", dice={"dice": [6]}, metadata=metadata)
        p.ana.post("G/rolls/check", **check_by(hero["id"], pause="always", dice={"d20": [5]}, metadata=metadata))
    receipt = leave(p.gm, p.ana, "revoked")
    assert p.ana.send("GET", "").status_code == 401
    while "warnings" in receipt:
        receipt = leave(p.gm, p.ana, "revoked")
    assert waiting(p.gm) == ["gm"] * 36
    assert p.gm.verify().complete


def test_private_effects_go_to_whoever_plays_their_character_now(server):
    p = party(server)

    def known_to(member):
        return [effect["name"] for found in member.get("characters")["items"] for effect in found["effects"]]

    private = {"visibility": "private", "duration": "until_ended"}
    p.ana.post("G/effects", name="Hex", source=p.hero, target=p.friend, **private)
    p.gm.post("G/effects", name="Dream", target=p.hero, **private)
    p.gm.delete(f"members/{p.ana.id}")
    cy = p.gm.member("Cy")
    p.gm.patch(f"G/characters/{p.friend}", owner=cy.id)
    assert known_to(cy) == known_to(p.ben) == []
    di = p.gm.member("Di", characters=[p.hero])
    assert known_to(di) == ["Dream", "Hex"]
    p.gm.patch(f"G/characters/{p.hero}", owner=p.ben.id)
    assert (known_to(di), known_to(p.ben)) == ([], ["Dream", "Hex"])
    assert p.gm.verify().complete
    assert all(member.verify().sound for member in (p.ben, cy, di))


def test_only_an_open_character_with_no_owner_is_taken_over(server):
    p = party(server)
    cases = {p.hero: "already_owned", p.foe: "cannot_own", "chr_none": "not_found"}
    for id, code in cases.items():
        assert p.gm.refused("POST", "members", {"name": "Cy", "role": "player", "characters": [id]})["code"] == code
    ally = p.gm.post("G/characters", **OGRE | {"visibility": "public"})["id"]
    assert p.gm.refused("POST", "members", {"name": "Cy", "role": "spectator", "characters": [ally]})["status"] == 422


def test_an_undo_gives_nothing_back_to_a_revoked_member(server):
    p = party(server)
    opened = p.ana.post("G/rolls/attack", actor=p.hero, target=p.foe, dice={"d20": [18]}, pause="never")
    asked = p.gm.post("G/roll-requests", characters=[p.friend], command="check", attribute="force")
    removed = p.gm.delete(f"G/characters/{p.friend}")
    for member in (p.ana, p.ben):
        p.gm.delete(f"members/{member.id}")
    p.gm.post("undo", seq=removed["seq"])
    assert "owner" not in p.gm.get(f"characters/{p.friend}")
    assert set(waiting(p.gm)) == {"gm"}
    p.gm.post("undo", seq=asked["seq"])
    p.gm.post("undo", seq=opened["seq"], cascade=True)
    assert p.gm.verify().complete


def test_a_private_decision_that_has_changed_hands_is_not_undone(server):
    p = party(server)
    opened = p.ana.post("G/rolls/check", **check_by(p.hero, pause="always", visibility="private", dice={"d20": [5]}))
    p.gm.delete(f"members/{p.ana.id}")
    cy = p.gm.member("Cy", characters=[p.hero])
    assert p.gm.refused("POST", "undo", {"seq": opened["seq"]})["code"] == "changed_since"
    assert waiting(cy) == [cy.id]


@pytest.mark.soak
@pytest.mark.parametrize("game", GAMES)
def test_nothing_waits_for_a_revoked_member_however_play_goes(server, game):
    table = RandomTable(server, game, len(game) + server.database.startswith("postgresql"))
    gm, gone = table.gm, set()
    for turn in range(1, 151):
        table.play(f"move-{turn}")
        now = gm.get("snapshot")
        assert not gone & {*waiting(gm), *(character.get("owner") for character in now["characters"])}
        if turn % 15 == 0 and (owners := sorted({c["owner"] for c in now["characters"] if "owner" in c} - {gm.id})):
            leaving = next((id for id in waiting(gm) if id in owners), owners[0])
            gm.delete(f"members/{leaving}")
            gone.add(leaving)
            heir = gm.member(characters=[c["id"] for c in now["characters"] if c.get("owner") == leaving])
            table.clients[heir.id] = heir
    assert len(gone) > 4
    assert gm.verify().complete
    assert heir.verify().sound
