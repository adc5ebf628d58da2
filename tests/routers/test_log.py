"""Times, whom an entry calls on, and the log's filters."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from app.services import log
from tests.support.cast import OGRE, check_by, party
from tests.support.mirror import Mirror

pytestmark = pytest.mark.both_databases

FRENCH = {"Accept-Language": "fr"}


@pytest.fixture
def p(server):
    return party(server)


def last(client):
    return client.get("log", order="desc", limit=1)["items"][0]


def seqs(client, **query):
    return [entry["seq"] for entry in client.get("log", **query)["items"]]


def open_roll(p):
    return p.ana.post("G/rolls/check", **check_by(p.hero, pause="always", dice={"d20": [5]}))


def lurker(p, **more):
    return p.gm.post("G/characters", **OGRE | {"name": "Lurker", "visibility": "hidden"} | more)["id"]


class Fight:
    def __init__(self, p, *order):
        seats = [{"character": id, "initiative": 20 - place} for place, id in enumerate(order)]
        self.p, self.id = p, p.gm.post("G/encounters", name="Fight", participants=seats)["id"]
        p.gm.post(f"G/encounters/{self.id}/start")

    def end_turn(self):
        """Whom a player, and the GM, then hear called."""
        gm = self.p.gm
        gm.post(f"G/encounters/{self.id}/end-turn", turn=gm.get(f"encounters/{self.id}")["turn"])
        return last(self.p.ana)["calls_on"], last(gm)["calls_on"]


def test_a_roll_and_its_decision_keep_the_time_of_their_first_entry_at_every_exit(p):
    mirror = Mirror(p.ben.get("snapshot"))
    opened = open_roll(p)
    at, (roll,), (decision,) = last(p.ben)["at"], opened["rolls"], opened["decisions"]
    snapshot = p.ben.get("snapshot")
    mirror.apply(last(p.ben))
    assert mirror.matches(snapshot)
    found = [roll, decision, *roll["decisions"], *snapshot["rolls"], *snapshot["decisions"]]
    found += [*p.ana.get("decisions")["items"], p.ana.get(f"decisions/{decision['id']}")]

    answered = p.ana.answer(decision)
    with p.ben.stream(after=opened["seq"]) as stream:
        (streamed,) = islice(stream, 1)
    assert streamed == last(p.ben)
    mirror.apply(streamed)
    found += [*answered["rolls"], *streamed["rolls"], *p.ben.get("rolls")["items"], p.ben.get(f"rolls/{roll['id']}")]
    found += p.gm.post("undo", seq=opened["seq"], dry_run=True)["rolls"]
    assert streamed["at"] != at
    assert [doc["at"] for doc in found] == [at] * 12


def test_a_repeated_answer_for_another_viewer_has_times(p):
    first = p.gm.ok("POST", "rolls", {"notation": "d6"}, key="once")
    again = p.gm.ok("POST", "rolls", {"notation": "d6"}, key="once", headers={"View-As": "table"})
    assert again["rolls"][0]["at"] == first["rolls"][0]["at"]


def test_a_decision_calls_on_its_member_once(p):
    opened = open_roll(p)
    assert last(p.ben)["calls_on"] == [p.ana.id]
    p.gm.patch(f"G/characters/{p.hero}", name="Kira the Bold")
    assert last(p.ben)["calls_on"] == []
    p.ana.answer(opened)
    assert last(p.ben)["calls_on"] == []


def test_a_private_decision_calls_only_in_the_views_that_have_it(p):
    p.ana.post("G/rolls/check", **check_by(p.hero, pause="always", visibility="private"))
    assert [last(who)["calls_on"] for who in (p.ana, p.gm, p.ben)] == [[p.ana.id], [p.ana.id], []]


def test_a_turn_calls_on_whoever_plays_it_and_so_does_an_undo_that_gives_it_back(p):
    fight = Fight(p, p.hero, p.friend, p.foe)
    assert last(p.ben)["calls_on"] == [p.ana.id]
    p.ana.post("G/rolls/attack", actor=p.hero, target=p.foe, pause="never", dice={"d20": [2]})
    assert last(p.ben)["calls_on"] == []
    assert fight.end_turn() == ([p.ben.id], [p.ben.id])
    assert fight.end_turn() == (["gm"], ["gm"])
    p.gm.post("undo", seq=last(p.gm)["seq"])
    assert last(p.ana)["calls_on"] == [p.ben.id]


def test_a_player_after_hidden_npcs_is_called_only_when_the_turn_really_comes(p):
    fight = Fight(p, p.hero, lurker(p), lurker(p), p.friend)
    assert [fight.end_turn() for _ in range(3)] == [([], ["gm"]), ([], ["gm"]), ([p.ben.id], [p.ben.id])]
    assert (last(p.ben)["type"], last(p.ben)["changes"]) == ("hidden", [])
    assert p.ben.verify().sound
    p.gm.post("disclosures", everything=True)
    assert p.ben.verify().complete


def test_a_hidden_npc_before_a_seen_one_does_not_move_the_call_that_players_hear(p):
    fight = Fight(p, p.hero, lurker(p), p.foe)
    assert [fight.end_turn() for _ in range(2)] == [(["gm"], ["gm"]), ([], ["gm"])]


def test_a_character_that_changes_hands_takes_its_turn_and_its_decision_along(p):
    Fight(p, p.friend, p.foe)
    open_roll(p)
    for leaving, character in ((p.ana, p.hero), (p.ben, p.friend)):
        p.gm.delete(f"members/{leaving.id}")
        assert last(p.gm)["calls_on"] == ["gm"]
        heir = p.gm.member("Heir", characters=[character])
        assert last(heir)["calls_on"] == [heir.id]
    assert p.gm.verify().complete


def pages(client, path, cursor, **query):
    found = [client.get(path, **query)]
    while "next" in found[-1]:
        found.append(client.get(path, **query | {cursor: found[-1]["next"]}))
    return [item for page in found for item in page["items"]]


def test_newest_first_is_oldest_first_backwards(p):
    for visibility in ("public", "private", "public", "gm", "public") * 2:
        p.ben.post("rolls", notation="d6", visibility=visibility)
    open_roll(p)
    for path in ("log", "rolls"):
        for who in (p.ana, p.gm):
            assert pages(who, path, "before", order="desc", limit=3) == who.get(path)["items"][::-1]
    assert seqs(p.ana, after=2, before=6) == [3, 4, 5] == seqs(p.ana, after=2, before=6, order="desc")[::-1]
    assert seqs(p.ana, before=1) == seqs(p.ana, after=5, before=3, order="desc") == []
    assert seqs(p.ana, before=10**9) == seqs(p.ana)
    rolls = p.ana.get("rolls")["items"]
    assert p.ana.get("rolls", after=rolls[0]["id"], before=rolls[3]["id"])["items"] == rolls[1:3]


def test_filters_combine(p):
    start = last(p.gm)["seq"]
    dice = p.ben.post("rolls", notation="d6", label="Épée d’or")["seq"]
    attack = p.ana.post("G/rolls/attack", actor=p.hero, target=p.foe, pause="never", dice={"d20": [2]})["seq"]
    check = open_roll(p)["seq"]
    for query, expected in [
        ({"type": ["roll_dice", "Check"]}, [dice, check]),
        ({"type": "attack,check", "character": p.foe}, [attack]),
        ({"character": p.hero, "order": "desc"}, [check, attack]),
        ({"calls_on": p.ana.id}, [check]),
        ({"calls_on": "any"}, [check]),
        ({"calls_on": p.ben.id}, []),
        ({"q": "D'OR epee"}, [dice]),
        ({"q": "epee kira"}, []),
    ]:
        assert seqs(p.ben, after=start, **query) == expected, query


def test_a_gms_id_finds_the_calls_on_the_gm(p):
    Fight(p, p.foe, p.hero)
    assert seqs(p.gm, calls_on=p.gm.id) == seqs(p.gm, calls_on="gm") == [last(p.gm)["seq"]]


def test_a_search_is_in_the_readers_language(p):
    seq = p.ben.post("rolls", notation="d6")["seq"]
    french = p.ana.ok("GET", "log", params={"after": seq - 1}, headers=FRENCH)["items"][0]["summary"]
    assert [e["seq"] for e in p.ana.ok("GET", "log", params={"q": french}, headers=FRENCH)["items"]] == [seq]
    assert seqs(p.ana, q=french) == []


def test_a_filter_finds_nothing_that_the_viewer_may_not_see(p):
    hidden = lurker(p)
    p.gm.post("G/rolls/attack", actor=hidden, target=p.hero, visibility="public", dice={"d20": [2]})
    p.ben.post("G/rolls/check", **check_by(p.friend, pause="always", visibility="private", label="Pickpocket"))
    for query in ({"q": "lurker"}, {"q": "pickpocket"}, {"character": hidden}, {"type": "check"}, {"calls_on": "any"}):
        assert seqs(p.gm, **query), query
        assert p.ana.get("log", **query) == {"items": [], "through": last(p.gm)["seq"]}
        for viewer in ("table", p.ana.id):
            assert p.gm.ok("GET", "log", params=query, headers={"View-As": viewer})["items"] == []


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ({"type": "atack"}, "type"),
        ({"calls_on": "mem_nobody"}, "calls_on"),
        ({"q": " "}, "q"),
        ({"q": "\0"}, "q"),
        ({"order": "up"}, "order"),
        ({"before": 0}, "before"),
        ({"wait": 1, "order": "desc"}, "wait"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(p, query, field):
    problem = p.ana.refused("GET", "log", params=query)
    assert (problem["status"], problem["errors"][0]["field"]) == (422, field)


@pytest.mark.soak
def test_a_search_stops_at_its_bound_and_the_cursor_goes_on(p):
    needle = p.ana.post("rolls", notation="d6", label="Needle")["seq"]
    for _ in range(log.SEARCH_ENTRIES):
        p.gm.http.post(p.gm.url("rolls"), json={"notation": "d2"}, headers={"Authorization": f"Bearer {p.gm.token}"})
    assert p.ana.get("log", q="needle", order="desc") == {"items": [], "next": str(needle + 1)}
    assert seqs(p.ana, q="needle", order="desc", before=needle + 1) == [needle]
    assert p.ana.get("log", q="nowhere", wait=30) == {"items": [], "next": "1000", "through": 1000}
    assert len(pages(p.ana, "rolls", "before", order="desc", limit=700)) == log.SEARCH_ENTRIES + 1


def test_a_long_poll_waits_past_entries_that_do_not_fit(p):
    start = last(p.gm)["seq"]
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(p.ana.get, "log", after=start, calls_on=p.ana.id, wait=8)
        other = p.ben.post("rolls", notation="d6")["seq"]
        assert p.ana.get("log", after=start, calls_on=p.ana.id, wait=1) == {"items": [], "through": other}
        p.ben.post("rolls", notation="d6")
        seq = open_roll(p)["seq"]
        assert waiting.result() == {"items": [last(p.ana)], "through": seq}
