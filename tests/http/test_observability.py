import json
import logging
import os
import signal
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from app.http.observability import JsonLines
from tests.support.client import Client
from tests.support.receiver import eventually
from tests.support.server import Server


def samples(text, name):
    families = text_string_to_metric_families(text)
    return {tuple(s.labels.values()): s.value for family in families for s in family.samples if s.name == name}


def test_each_request_is_a_line_of_json_with_its_id_and_no_secret_and_is_counted(tmp_path):
    with Server(tmp_path / "rollbook.db") as server:
        gm = Client.new_campaign(server, "tug")
        gm.patch("G/house-rules", bottomless=True)
        tam = gm.post("G/characters", name="Tam", kind="pc", grip=0, footing=0, notes="A private note")["id"]
        headers = {"Authorization": f"Bearer {gm.token}"}
        failed = server.http.post(gm.url("G/rolls/pull"), json={"actor": tam}, headers=headers)
        traced = server.http.get(
            gm.url(f"characters/{gm.token}?token={gm.token}"), headers=headers | {"X-Request-ID": "0123abcd"}
        )
        server.http.get(f"/v1/campaigns/{gm.token}", headers={"X-Request-ID": gm.token})
        secret = json.loads(json.loads(gm.export().splitlines()[-2])["parts"][0]["body"])["draw"]["secret"]
        metrics, log = server.http.get("/metrics").text, server.errors()

    lines = [json.loads(line) for line in log.splitlines()]
    answered, error = (line for line in lines if line["request_id"] == failed.headers["x-request-id"])
    assert (answered["operation"], answered["status"], answered["campaign"]) == ("tug_pull", 500, gm.campaign)
    assert (error["level"], "Traceback" in error["error"]) == ("error", True)
    assert traced.headers["x-request-id"] == "0123abcd" in [line["request_id"] for line in lines]
    assert [text for text in (gm.token, secret, "A private note") if text in log + metrics] == []
    assert samples(metrics, "rollbook_requests_total")["tug_pull", "500"] == 1
    assert samples(metrics, "rollbook_request_seconds_count")["create_campaign",] == 1


def test_an_error_that_quotes_a_secret_is_logged_without_it():
    record = logging.makeLogRecord({"levelno": logging.ERROR, "msg": f"key {'ab' * 32}, rb_to-ken_1 and whsec_a+b/="})
    record.levelname = "ERROR"
    assert json.loads(JsonLines().format(record))["message"] == "key [secret], [secret] and [secret]"


@pytest.mark.soak
def test_two_workers_add_up_their_metrics_behind_the_admin_key_and_a_death_is_told(postgres):
    database = postgres.new_database().replace("rollbook@", "rollbook:hunter2@")
    with Server(database, "--workers", "2", admin_key="key") as server:
        for _ in range(20):
            server.http.get("/v1/games", headers={"Connection": "close"})
        assert server.http.get("/metrics").status_code == 401
        metrics = server.http.get("/metrics", headers={"Authorization": "Bearer key"}).text
        assert samples(metrics, "rollbook_requests_total")["list_games", "200"] == 20
        assert "hunter2" not in server.banner + server.errors()

        admin = {"Authorization": "Bearer key", "Connection": "close"}
        created = server.http.post("/v1/campaigns", json={"name": "Test", "game": "tug"}, headers=admin).json()
        gm = Client(server.http, created["id"], "tug", created["member"], created["token"])

        def open_requests():
            return samples(server.http.get("/metrics", headers=admin).text, "rollbook_open_requests")[()]

        with gm.stream():
            eventually(lambda: open_requests() == 2)
            workers = workers_of(server)
            for pid in workers:
                os.kill(pid, signal.SIGKILL)
            eventually(lambda: server.errors().count("worker died") == 2)
        assert open_requests() == 1
        deaths = [line for line in map(json.loads, server.errors().splitlines()) if line["message"] == "worker died"]
        assert {(line["level"], line["pid"], line["exit_code"]) for line in deaths} == {
            ("error", pid, -signal.SIGKILL) for pid in workers
        }


def workers_of(server):
    """Its children, but for the one that `multiprocessing` keeps for itself."""
    listed = subprocess.run(
        ["pgrep", "-P", str(server.process.pid), "-f", "spawn_main"], capture_output=True, check=True
    )
    return [int(child) for child in listed.stdout.split()]
