"""The write path: retries, races, and failures at each point of it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import text

from app.db.database import Database
from app.dice.draw import commitment, derive_face
from tests.support.cast import check_by, party
from tests.support.client import Client, resource
from tests.support.server import Server

pytestmark = pytest.mark.both_databases


def at_once(count, work):
    barrier = threading.Barrier(count)

    def run(n):
        barrier.wait()
        return work(n)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(run, range(count)))


def draws(client):
    lines = [json.loads(line) for line in client.export().splitlines()[:-1]]
    return [body["draw"] for line in lines for part in line["parts"] if "draw" in (body := json.loads(part["body"]))]


@pytest.fixture
def p(server):
    return party(server)


def test_twelve_requests_at_once_with_one_key_are_one_roll(p):
    answers = at_once(12, lambda _: p.ana.send("POST", "G/rolls/check", check_by(p.hero), key="once"))
    assert {(answer.status_code, answer.content) for answer in answers} == {(200, answers[0].content)}
    assert sum("idempotent-replayed" in answer.headers for answer in answers) == 11
    assert len(p.ana.get("rolls")["items"]) == len(draws(p.ana)) == 1


def test_sixty_four_writers_at_once_lose_no_update(p):
    p.gm.patch(f"G/characters/{p.foe}", max_vitality=100, vitality=100)
    start = p.gm.get("")["seq"]
    receipts = at_once(64, lambda _: p.gm.post("G/resources/damage", character=p.foe, amount=1))
    assert sorted(receipt["seq"] for receipt in receipts) == list(range(start + 1, start + 65))
    assert resource(p.gm.get(f"characters/{p.foe}"), "vitality") == 36
    assert p.gm.get("log/audit")["sound"]


def test_two_servers_on_one_database_share_keys_secrets_and_the_log(p, server):
    with Server(server.database) as second:
        clients = [p.gm, p.gm.via(second)]
        answers = at_once(
            32, lambda n: clients[n % 2].ok("POST", "G/rolls/check", check_by(p.hero), key=f"key-{n // 2}")
        )
        assert answers[::2] == answers[1::2]
        assert clients[0].get("log/checkpoint") == clients[1].get("log/checkpoint")
    report = p.gm.verify()
    assert (report.sound, report.dice.passed) == (True, 16)


def test_answers_open_rolls_and_the_signing_key_survive_a_kill(new_database):
    database = new_database()
    with Server(database) as first:
        p = party(first)
        body = check_by(p.hero, pause="always")
        answer, checkpoint = p.ana.ok("POST", "G/rolls/check", body, key="kept"), p.ana.get("log/checkpoint")
        first.process.kill()
    with Server(database) as second:
        ana = p.ana.via(second)
        assert ana.ok("POST", "G/rolls/check", body, key="kept") == answer
        assert ana.get("log/checkpoint") == checkpoint
        assert second.http.get("/v1/signing-key").json() == {"public_key": checkpoint["public_key"]}
        assert ana.answer(answer, "reroll")["rolls"][0]["status"] == "resolved"
        assert ana.verify().dice.passed == 2


def test_a_key_belongs_to_one_member_and_one_request(p):
    first = p.ana.ok("POST", "G/rolls/check", check_by(p.hero), key="k")
    respelled = dict(reversed(check_by(p.hero, surge=False).items()))
    assert p.ana.ok("POST", "G/rolls/check", respelled, key='"k"') == first
    assert p.ben.ok("POST", "G/rolls/check", check_by(p.friend), key="k")["seq"] == first["seq"] + 1
    for path, body in (
        ("G/rolls/check", check_by(p.hero, surge=True)),
        ("G/rolls/attack", {"actor": p.hero, "target": p.foe}),
    ):
        assert p.ana.refused("POST", path, body, key="k")["code"] == "idempotency_key_reused"


def test_a_refusal_is_not_kept(p):
    body = check_by(p.hero, target_number=5)
    assert p.ana.refused("POST", "G/rolls/check", body, key="k")["status"] == 403
    p.gm.patch(f"members/{p.ana.id}", trusted=True)
    assert p.ana.ok("POST", "G/rolls/check", body, key="k")["rolls"]


def test_a_repeat_of_a_creation_has_its_status_and_location_and_no_token(p):
    first, repeat = (p.gm.send("POST", "members", {"name": "Cy", "role": "player"}, key="cy") for _ in range(2))
    assert (repeat.status_code, repeat.headers["location"]) == (201, first.headers["location"])
    assert first.json() == repeat.json() | {"token": first.json()["token"]}
    assert "token" not in repeat.json()


@pytest.mark.parametrize("key", ['""', "x" * 256, "tab\there", "caf\xe9"])
def test_a_key_is_printable_ascii(p, key):
    problem = p.ana.refused(
        "POST", "G/rolls/check", check_by(p.hero), headers={"Idempotency-Key": key.encode("latin-1")}
    )
    assert (problem["status"], problem["errors"][0]["field"]) == (422, "Idempotency-Key")


def test_the_dice_follow_from_the_commitment_held_beforehand_and_the_key(p, server):
    held = p.ana.get("snapshot")["commitment"]
    sent = {"key": '"my seed"', "headers": {"Dice-Commitment": held}}
    receipt = p.ana.ok("POST", "G/rolls/check", check_by(p.hero), **sent)
    keyless = server.http.post(
        p.ana.url("G/rolls/check"), json=check_by(p.hero), headers={"Authorization": f"Bearer {p.ana.token}"}
    )

    first, second = draws(p.ben)
    secret = bytes.fromhex(first["secret"])
    assert (commitment(secret), first["seed"], second["seed"]) == (held, "my seed", "")
    assert receipt["rolls"][0]["dice"][0]["face"] == derive_face(secret, "my seed", 0, 20)
    assert receipt["commitment"] == commitment(bytes.fromhex(second["secret"]))
    assert keyless.headers["dice-commitment"] == keyless.json()["commitment"] == p.ana.get("")["commitment"]
    assert p.ana.ok("POST", "G/rolls/check", check_by(p.hero), **sent) == receipt
    stale = p.ana.refused("POST", "G/rolls/check", check_by(p.hero), headers={"Dice-Commitment": held})
    assert (stale["status"], stale["code"]) == (409, "stale_commitment")


def test_a_failure_after_a_draw_spends_the_secret_and_changes_nothing_else(server):
    gm = Client.new_campaign(server, "tug")
    gm.patch("G/house-rules", bottomless=True)
    tam = gm.post("G/characters", name="Tam", kind="pc", grip=0, footing=0)
    held = gm.get("")["commitment"]
    failed = server.http.post(
        gm.url("G/rolls/pull"), json={"actor": tam["id"]}, headers={"Authorization": f"Bearer {gm.token}"}
    )
    assert (failed.status_code, failed.json()["code"]) == (500, "internal_error")
    assert gm.get("log")["items"][-1]["type"] == "void"
    assert commitment(bytes.fromhex(draws(gm)[0]["secret"])) == held != gm.get("")["commitment"]
    assert (gm.get(f"G/characters/{tam['id']}"), gm.get("rolls")["items"]) == (tam, [])
    assert gm.get("log/audit")["sound"]


def test_a_write_that_fails_at_its_commit_is_not_answered_as_done(new_database):
    with Server(new_database()) as server, closing(Database(server.database)) as database:
        p = party(server)
        before = p.ana.get("snapshot")
        # A deferred constraint lets every statement pass, and fails the commit itself.
        with database.writing() as connection:
            connection.execute(
                text("CREATE TABLE trap (id TEXT REFERENCES campaign (id) DEFERRABLE INITIALLY DEFERRED)")
            )
            spring = "INSERT INTO trap VALUES ('none');"
            if not database.is_sqlite:
                connection.execute(
                    text(
                        "CREATE FUNCTION spring() RETURNS trigger LANGUAGE plpgsql "
                        f"AS $$ BEGIN {spring} RETURN NEW; END $$"
                    )
                )
            action = f"BEGIN {spring} END" if database.is_sqlite else "EXECUTE FUNCTION spring()"
            connection.execute(text(f"CREATE TRIGGER trap AFTER INSERT ON entry FOR EACH ROW {action}"))
        headers = {"Authorization": f"Bearer {p.ana.token}", "Idempotency-Key": "k"}
        failed = server.http.post(p.ana.url("G/rolls/check"), json=check_by(p.hero), headers=headers)
        assert (failed.status_code, "face" in failed.text) == (500, False)
        assert p.ana.get("snapshot") == before

        with database.writing() as connection:
            connection.execute(text("DROP TRIGGER trap" + ("" if database.is_sqlite else " ON entry")))
        assert p.ana.ok("POST", "G/rolls/check", check_by(p.hero), key="k")["seq"] == before["seq"] + 1
        assert p.ana.get("log/audit")["sound"]
