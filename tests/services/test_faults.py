"""Real server processes that are killed, crowded, or cut off from their database."""

import asyncio
import json
import random
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest

from app.db.database import Database
from tests.support.cast import check_by, party
from tests.support.forking import ForkedServer
from tests.support.postgres import Postgres
from tests.support.receiver import eventually

PLENTY = 1_000_000


def sturdy_party(server):
    p = party(server)
    p.gm.patch(f"G/characters/{p.foe}", max_vitality=PLENTY, vitality=PLENTY, defense=-50, attributes={"warding": 0})
    return p


def assert_each_attack_landed_once(p, count):
    rolls, cursor = [], {}
    while cursor is not None:
        page = p.gm.get("rolls", limit=1000, **cursor)
        rolls += page["items"]
        cursor = {"after": page["next"]} if "next" in page else None
    assert len(rolls) == count
    dealt = sum(16 if roll["outcome"] == "critical_hit" else 8 for roll in rolls)
    assert p.gm.get(f"G/characters/{p.foe}")["vitality"] == PLENTY - dealt
    report = p.gm.get("log/audit")
    assert (report["sound"], report["dice"]["passed"], report["rules"]["unchecked"]) == (True, count, 0)


def attack(http, p, key):
    headers = {"Authorization": f"Bearer {p.ana.token}", "Idempotency-Key": key}
    body = {"actor": p.hero, "target": p.foe, "pause": "never"}
    return http.post(p.ana.url("G/rolls/attack"), json=body, headers=headers)


@pytest.mark.soak
def test_twenty_kills_under_load_lose_no_answered_write_and_apply_none_by_half(new_database):
    rng, answered, unanswered = random.Random(9), {}, []
    with ForkedServer(new_database()) as server:
        p = sturdy_party(server.start())

        def attack_until_killed(enough, goal):
            while True:
                key = str(uuid.uuid4())
                try:
                    answered[key] = attack(server.http, p, key).raise_for_status().content
                except httpx.TransportError:
                    unanswered.append(key)
                    return
                if len(answered) >= goal:
                    enough.set()

        for _ in range(20):
            enough, goal = threading.Event(), len(answered) + rng.randint(1, 12)
            with ThreadPoolExecutor(6) as threads:
                loads = [threads.submit(attack_until_killed, enough, goal) for _ in range(6)]
                assert enough.wait(60)
                server.kill()
                for load in loads:
                    load.result()
            server.start()

        for key, content in answered.items():
            repeat = attack(server.http, p, key)
            assert (repeat.content, repeat.headers["idempotent-replayed"]) == (content, "true")
        assert [attack(server.http, p, key).status_code for key in unanswered] == [200] * 120
        assert_each_attack_landed_once(p, len(answered) + len(unanswered))


def crowd(server, p, count):
    """Every request is sent before any answer is read. Returns each one's status and headers."""
    body = json.dumps({"actor": p.hero, "target": p.foe, "pause": "never"})
    head = f"POST {p.ana.url('G/rolls/attack')} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {p.ana.token}\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"

    async def run():
        connections = [await asyncio.open_connection("127.0.0.1", server.http.base_url.port) for _ in range(count)]
        for _, writer in connections:
            writer.write(f"{head}Idempotency-Key: {uuid.uuid4()}\r\n\r\n{body}".encode())
        answers = [(await reader.readuntil(b"\r\n\r\n")).decode() for reader, _ in connections]
        for _, writer in connections:
            writer.close()
        return [(int(answer.split()[1]), answer) for answer in answers]

    return asyncio.run(run())


@pytest.mark.soak
def test_five_hundred_writers_at_once_all_land(server):
    p = sturdy_party(server)
    assert Counter(status for status, _ in crowd(server, p, 500)) == {200: 500}
    assert_each_attack_landed_once(p, 500)


def test_past_capacity_the_answer_is_503_and_nothing_is_done(new_database):
    with ForkedServer(new_database(), max_waiting=5) as server:
        p = sturdy_party(server.start())
        answers = crowd(server, p, 100)
        statuses = Counter(status for status, _ in answers)
        assert statuses.keys() == {200, 503}
        assert all("retry-after: 1" in headers for status, headers in answers if status == 503)
        assert_each_attack_landed_once(p, statuses[200])


@pytest.mark.soak
def test_two_workers_on_postgresql_keep_a_gapless_log_and_use_each_secret_once(postgres):
    database = postgres.new_database()
    with ForkedServer(database) as first, ForkedServer(database) as second:
        workers = [first.start().http, second.start().http]
        parties = [sturdy_party(first) for _ in range(3)]
        # Each worker has all three campaigns waiting at once, so their batches could deadlock.
        with ThreadPoolExecutor(24) as threads:
            answers = list(threads.map(lambda n: attack(workers[n % 2], parties[n % 3], str(n)), range(180)))
        assert {answer.status_code for answer in answers} == {200}
        for p in parties:
            assert_each_attack_landed_once(p, 60)


def assert_unavailable(response):
    assert (response.status_code, response.json()["code"]) == (503, "database_unavailable")
    assert response.headers["retry-after"] == "1"


def assert_recovers(server, p, landed):
    eventually(lambda: server.http.get("/readyz").status_code == 200)
    eventually(lambda: attack(server.http, p, "during").status_code == 200)
    assert_each_attack_landed_once(p, landed + 1)


@pytest.mark.soak
def test_while_postgresql_restarts_the_answer_is_503_and_then_it_recovers(postgres):
    own = Postgres(postgres.binaries)
    try:
        with ForkedServer(own.new_database()) as server:
            p = sturdy_party(server.start())
            first = attack(server.http, p, "before")
            own.stop()
            for _ in range(2):
                assert_unavailable(attack(server.http, p, "during"))
                assert_unavailable(server.http.get("/readyz"))
            assert_unavailable(p.ana.send("GET", "snapshot"))
            assert server.http.get("/healthz").status_code == 200
            own.start()
            assert_recovers(server, p, 1)
            assert attack(server.http, p, "before").content == first.content
    finally:
        with suppress(AssertionError):
            own.remove()


def test_with_no_room_left_writes_are_503_reads_go_on_and_then_it_recovers(new_database):
    with ForkedServer(new_database()) as server, closing(Database(server.database)) as database:
        p = sturdy_party(server.start())
        set_full = limit_file_size(server) if database.is_sqlite else raise_disk_full(database)
        set_full(True)
        assert_unavailable(attack(server.http, p, "during"))
        assert_unavailable(server.http.get("/readyz"))
        assert p.ana.get("rolls")["items"] == []
        assert p.ana.send("POST", "G/rolls/check", check_by("chr_none")).status_code == 404
        assert_unavailable(server.http.get("/readyz"))
        set_full(False)
        assert_recovers(server, p, 0)


def limit_file_size(server):
    """The kernel then refuses the server's writes, as it would on a full disk."""
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("it takes Linux to limit another process")
    unlimited = resource.RLIM_INFINITY
    return lambda full: resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (4096 if full else unlimited, unlimited))


def raise_disk_full(database):
    """PostgreSQL's own error for a full disk, from a trigger: filling a real one would take a mount."""

    def set_full(full):
        body = "BEGIN RAISE EXCEPTION 'No space left on device' USING ERRCODE = 'disk_full'; END"
        statements = [f"CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$"]
        statements += [
            f"CREATE TRIGGER no_room BEFORE INSERT ON {t} EXECUTE FUNCTION no_room()" for t in ("entry", "server")
        ]
        with database.writing() as connection:
            for statement in statements if full else ["DROP FUNCTION no_room CASCADE"]:
                connection.exec_driver_sql(statement)

    return set_full
