"""Staying in sync: by stream, long poll and plain poll."""

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest

from app.http import event_stream
from app.services.feeds import MAX_FEEDS
from app.services.shared_pages import Item
from tests.services.test_secrecy import Watched
from tests.support.cast import check_by, party
from tests.support.mirror import Mirror
from tests.support.random_games import GAMES
from tests.support.server import Server


@pytest.fixture
def p(server):
    return party(server)


@pytest.mark.soak(but={"game": "freeform"})
@pytest.mark.parametrize("game", GAMES)
def test_a_snapshot_and_then_the_log_end_as_a_fresh_snapshot_does(server, game):
    table, rng = Watched(server, game, seed=7), random.Random(1)
    for turn in range(12):
        table.play(f"setup-{turn}")
    mirrors = {client: Mirror(client.get("snapshot")) for client in list(table.clients.values())[:3]}
    for turn in range(90):
        table.play(f"move-{turn}")
        if turn % 10 == 9:
            for client, mirror in mirrors.items():
                fresh = client.get("snapshot")
                if rng.random() < 0.5:
                    with client.stream(last_event_id=mirror.seq, after=0) as entries:
                        mirror.follow(entries, fresh["seq"])
                else:
                    mirror.follow(iter(client.get("log", after=mirror.seq)["items"]), fresh["seq"])
                assert mirror.matches(fresh)


def test_a_stream_has_no_gap_or_repeat_while_many_write(p):
    mirror = Mirror(p.ben.get("snapshot"))
    with p.ben.stream(after=mirror.seq) as entries, ThreadPoolExecutor(8) as threads:
        written = threads.map(lambda _: p.gm.post("G/resources/restore", character=p.hero, amount=1), range(120))
        mirror.follow(entries, mirror.seq + 120)
        assert max(receipt["seq"] for receipt in written) == mirror.seq


def test_a_stream_follows_another_worker_ends_at_shutdown_and_resumes(p, server):
    mirror = Mirror(p.ben.get("snapshot"))
    with Server(server.database) as other, p.ben.via(other).stream(after=mirror.seq) as entries:
        mirror.follow(entries, p.gm.post("G/resources/damage", character=p.foe, amount=40)["seq"])
        other.process.terminate()
        # A clean end: were it cut off by the shutdown's deadline, this would raise.
        assert list(entries) == []
        other.process.wait(5)
    missed = p.ben.post("G/rolls/check", **check_by(p.friend, visibility="private", pause="always"))
    with p.ben.stream(last_event_id=mirror.seq) as entries:
        mirror.follow(entries, missed["seq"])
    assert mirror.matches(p.ben.get("snapshot"))


def test_a_long_poll_waits_for_the_next_entry_or_comes_back_empty(p):
    seq = p.ben.get("")["seq"]
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(p.ben.get, "log", after=seq, wait=50)
        assert p.ana.get("log", after=seq, wait=1) == {"items": []}
        assert not waiting.done()
        p.ana.post("G/rolls/check", **check_by(p.hero))
        assert [entry["seq"] for entry in waiting.result(20)["items"]] == [seq + 1]


def test_a_revoked_or_replaced_tokens_stream_closes_and_is_told_nothing_more(p):
    with p.ben.stream(after=p.ben.get("")["seq"]) as entries:
        p.gm.delete(f"members/{p.ben.id}")
        assert list(entries) == []
    new = p.ana.via(token=p.ana.post(f"members/{p.ana.id}/rotate")["token"])
    with p.ana.stream(after=p.ana.get("")["seq"]) as entries:
        new.get("")
        assert list(entries) == []


def test_a_member_whose_role_changes_is_told_to_take_a_new_snapshot(p):
    seq = p.gm.patch(f"members/{p.ben.id}", role="gm")["seq"]
    assert [client.get("log", after=seq - 1)["items"][0].get("resync") for client in (p.ben, p.ana)] == [True, None]


def test_a_stream_is_refused_before_it_begins(p):
    assert p.ben.via(token="rb_wrong").send("GET", "log/stream").status_code == 401
    assert p.ben.refused("GET", "log/stream", params={"after": 999})["code"] == "ahead_of_log"
    assert p.ben.refused("GET", "log/stream", headers={"Last-Event-ID": "x"})["errors"][0]["field"] == "Last-Event-ID"


def test_a_token_has_a_limited_number_of_streams_and_gets_them_back(p):
    with ExitStack() as streams:
        for _ in range(MAX_FEEDS):
            streams.enter_context(p.ben.stream())
        refused = p.ben.send("GET", "log/stream")
        assert (refused.json()["code"], refused.headers["retry-after"]) == ("too_many_streams", "5")
    seq = p.ben.get("")["seq"]
    assert any(p.ben.send("GET", "log", params={"after": seq, "wait": 1}).is_success for _ in range(500))


def test_a_long_poll_that_is_abandoned_gives_its_place_back(p):
    seq, headers = p.ben.get("")["seq"], {"Authorization": f"Bearer {p.ben.token}"}
    for _ in range(MAX_FEEDS):
        with pytest.raises(httpx.ReadTimeout):
            p.ben.http.get(p.ben.url(f"log?after={seq}&wait=60"), headers=headers, timeout=httpx.Timeout(30, read=0.05))
    assert any(p.ben.send("GET", "log", params={"after": seq, "wait": 1}).is_success for _ in range(500))


def test_a_reader_that_takes_nothing_is_dropped_after_one_page(monkeypatch):
    class EndlessFeed:
        pages, closed = 0, False

        async def next(self, seconds):
            self.pages += 1
            return [Item(self.pages, b"{}")]

        def close_after(self, hung_up):
            hung_up.close()

        def close(self):
            self.closed = True

    sent = []

    async def send(message):
        sent.append(message)
        if message.get("body", b"").startswith(b"id:"):
            await asyncio.Event().wait()

    monkeypatch.setattr(event_stream, "SLOW_READER_SECONDS", 0.05)
    feed = EndlessFeed()
    asyncio.run(event_stream.EventStream(feed, "en")({}, asyncio.Event().wait, send))
    assert (feed.pages, feed.closed) == (1, True)
    assert sent[-1]["more_body"] is False, "uvicorn logs an error for an answer that is left unfinished"
