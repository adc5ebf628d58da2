"""A worker that caches must answer as one that does not, whatever has happened and whoever asks."""

import gc
import sys
from contextlib import closing

import pytest

from app.db.database import Database
from app.engine.model.fields import plain_text
from app.services import reading
from app.services.access import Ticket, admit
from app.services.read_cache import ReadCache, Recent
from tests.support.cast import OGRE, check_by, party
from tests.support.random_games import GAMES
from tests.support.random_table import RandomTable
from tests.support.server import Server
from tests.support.services import Service


@pytest.fixture(scope="module")
def _uncached():
    started = {}
    yield started
    for running in started.values():
        running.stop()


@pytest.fixture
def plain(server, _uncached):
    """Another worker on the same database. The tests write through it, so `server` is never told of a change."""
    if server.database not in _uncached:
        _uncached[server.database] = Server(server.database, read_cache_bytes=0)
    return _uncached[server.database]


def read(server, client, path, headers=None):
    response = server.http.get(client.url(path), headers={"Authorization": f"Bearer {client.token}"} | (headers or {}))
    return response.status_code, response.headers.get("etag"), response.headers.get("content-language"), response.text


def paths_of(p):
    return ["snapshot", "characters", f"characters/{p.hero}/commands", "log"]


def test_each_reader_gets_their_own_answer_after_every_kind_of_change(server, plain):
    p = party(plain)
    second = p.gm.member("Second", "gm")
    readers = [
        (p.gm, {}),
        (second, {}),
        (p.ana, {}),
        (p.ana, {"Accept-Language": "fr"}),
        (p.ben, {}),
        (p.gm, {"Act-As": p.ana.id}),
        (p.gm, {"View-As": p.ana.id}),
        (p.gm, {"View-As": "table"}),
        (p.gm, {"Act-As": p.ana.id, "View-As": "table"}),
    ]
    changes = [
        lambda: p.gm.post("G/characters", **OGRE | {"name": "Lurker", "visibility": "hidden"}),
        lambda: p.gm.post("G/effects", name="Marked", target=p.hero, duration="until_ended", visibility="private"),
        lambda: p.ana.post("G/rolls/check", **check_by(p.hero, pause="always", visibility="private")),
        lambda: p.gm.post("undo", seq=p.gm.get("")["seq"]),
        lambda: p.gm.patch(f"members/{second.id}", role="player"),
        lambda: p.gm.patch(f"members/{p.ben.id}", role="gm"),
        lambda: p.gm.post("disclosures", everything=True),
        lambda: p.gm.patch("", archived=True),
        lambda: p.gm.delete(f"members/{p.ana.id}"),
    ]
    # At the end it asks again with no change, when every answer is in the cache.
    for change in (*changes, lambda: None):
        change()
        for path in paths_of(p):
            expected = [read(plain, who, path, headers) for who, headers in readers]
            assert expected[0][0] == 200
            assert [read(server, who, path, headers) for who, headers in readers] == expected, path


@pytest.mark.soak(but={"game": "surge-d20"})
@pytest.mark.parametrize("game", GAMES)
def test_commands_and_searches_follow_random_play(server, plain, game):
    table, answered = RandomTable(plain, game, seed=3), 0
    for move in range(60):
        table.play(f"move {move}")
        readers = [(client, {}) for client in table.clients.values()][:3]
        readers += [(table.gm, {"Accept-Language": "fr"}), (table.gm, {"View-As": "table"})]
        for id in list(table.sheets)[:2]:
            for who, headers in table.rng.sample(readers, 2):
                expected = read(plain, who, f"characters/{id}/commands", headers)
                assert read(server, who, f"characters/{id}/commands", headers) == expected, move
                answered += expected[0] == 200
    assert answered > 50

    table.gm.post("messages", text="Hush, a whisper", visibility="private")
    for who, headers in readers:
        entries = who.ok("GET", "log", params={"limit": 200}, headers=headers)["items"]
        words = sorted({word for entry in entries for word in plain_text(entry["summary"]).split()})
        for word in ("whisper", *table.rng.sample(words, 5)):
            found = who.ok("GET", "log", params={"limit": 200, "q": word}, headers=headers)["items"]
            assert found == [entry for entry in entries if word in plain_text(entry["summary"])], word


def bytes_in(root):
    """All that it holds, less the classes."""
    seen, waiting = {}, [root]
    while waiting:
        if not isinstance(held := waiting.pop(), type) and id(held) not in seen:
            seen[id(held)] = sys.getsizeof(held)
            waiting += gc.get_referents(held)
    return sum(seen.values())


@pytest.mark.parametrize("game", ["surge-d20", "sol-fracta"])
def test_kept_verdicts_take_no_more_than_they_are_counted_for(server, game):
    p, cache = party(server, game), ReadCache(10**6)
    empty = bytes_in(cache)
    with closing(Database(server.database)) as database, database.reading() as connection:
        for who in (p.gm, p.ana, p.ben):
            visit = admit(connection, GAMES, Ticket(who.campaign, who.token), None)
            reading.available_commands(visit, p.hero, cache)
    assert 0 < bytes_in(cache) - empty <= cache._answers.size < 50_000


def test_a_token_that_stops_with_no_entry_gets_nothing_from_the_cache(server, plain):
    p, service = party(plain), Service.new(plain)
    served = party(plain, gm=service.campaign())
    rotated = p.ana.via(token=p.ana.post(f"members/{p.ana.id}/rotate")["token"])
    asked = [(who, path) for who, at in ((p.ana, p), (served.gm, served)) for path in paths_of(at)]
    assert {read(server, who, path)[0] for who, path in asked} == {200}
    heads = [at.ben.get("")["hash"] for at in (p, served)]
    rotated.get("")
    service.via(key=service.send("POST", f"/v1/services/{service.id}/rotate").json()["key"]).campaigns()
    assert [at.ben.get("")["hash"] for at in (p, served)] == heads
    assert {read(server, who, path)[0] for who, path in asked} == {401}


def test_a_campaign_that_is_imported_again_with_another_history_is_read_afresh(server, plain):
    service = Service.new(plain)
    p = party(plain, gm=service.campaign())
    export, seen = p.gm.export(), []
    for name in ("Lost", "Kept"):
        p.gm.patch("", archived=True)
        p.gm.delete("")
        assert {read(server, p.gm, path)[0] for path in paths_of(p)} == {404}
        gm = service.seat(service.send("POST", "/v1/campaigns/import", content=export).raise_for_status().json())
        gm.patch(f"G/characters/{p.hero}", name=name)
        answers = [read(server, gm, path) for path in paths_of(p)]
        assert answers == [read(plain, gm, path) for path in paths_of(p)]
        assert all(name in text for *_, text in answers)
        seen.append(gm.get("")["seq"])
    assert seen[0] == seen[1]


def test_a_page_is_the_same_whichever_of_its_entries_are_cached(server, plain):
    p = party(plain)
    opened = p.ana.post("G/rolls/check", **check_by(p.hero, pause="always"))
    p.ben.post("rolls", notation="d6")
    p.ana.answer(opened)
    queries = ["after=8", "after=2&limit=2", "order=desc&before=8&limit=2", "order=desc", "limit=3", "after=9", ""]
    for path in (*(f"log?{query}" for query in queries), "characters?limit=1", "characters?limit=2"):
        assert read(server, p.ana, path) == read(plain, p.ana, path)


def test_the_cache_drops_what_was_used_longest_ago_and_keeps_nothing_large():
    recent = Recent(100_000)
    for key in range(50):
        recent.put(key, str(key), 10_000)
        assert (recent.get(0), recent.size <= 100_000) == ("0", True)
    assert [key for key in range(50) if recent.get(key)] == [0, *range(42, 50)]
    recent.put(0, "large", 20_000)
    assert (recent.get(0), recent.get(42)) == (None, "42")
