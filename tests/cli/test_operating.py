import json
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from sqlalchemy import select, text

from app.db import schema
from app.db.database import Database
from tests.support.cast import check_by, party
from tests.support.forking import ForkedServer
from tests.support.server import run

pytestmark = pytest.mark.both_databases


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_a_backup_made_while_serving_restores_whole_with_new_secrets(new_database, into, request, tmp_path):
    target = request.getfixturevalue("postgres").new_database() if into == "postgresql" else str(tmp_path / "new.db")
    file = tmp_path / "backup.db"
    with ForkedServer(new_database()) as server, ThreadPoolExecutor(1) as thread:
        p = party(server.start())
        opened = p.ana.ok("POST", "G/rolls/check", check_by(p.hero, pause="always"), key="kept")
        backing_up = thread.submit(run, "backup", file, "--database", server.database)
        while not backing_up.done():
            p.gm.post("G/rolls/check", **check_by(p.foe))
        assert (backing_up.result().exit_code, stat.S_IMODE(file.stat().st_mode)) == (0, 0o600)
        # This discloses the secret that is pending in the backup.
        p.ana.answer(opened, "reroll")
        history, key = p.gm.export().splitlines(), p.gm.get("log/checkpoint")["public_key"]
        assert "replaces nothing" in run("backup", file, "--database", server.database).stderr
        assert "has campaigns" in run("restore", file, "--database", server.database).stderr

    with ForkedServer(target) as restored:
        # Already running, as it is in a container.
        gm, ana = p.gm.via(restored.start()), p.ana.via(restored)
        assert "Restored 1 campaigns" in run("restore", file, "--database", target).stdout
        kept = gm.export().splitlines()[:-2]
        assert (kept, gm.get("log/checkpoint")["public_key"]) == (history[: len(kept)], key)
        assert ana.ok("POST", "G/rolls/check", check_by(p.hero, pause="always"), key="kept") == opened
        assert ana.get("")["commitment"] != opened["commitment"]
        assert ana.answer(opened, "reroll")["rolls"][0]["status"] == "resolved"
        assert gm.get("log/audit")["sound"]


def test_reset_token_ends_the_old_one_at_once_and_the_log_says_so(server):
    p = party(server)
    reset = json.loads(run("reset-token", p.gm.campaign, "--database", server.database).stdout)
    assert (reset["member"], p.gm.send("GET", "").status_code) == (p.gm.id, 401)
    gm = p.gm.via(token=reset["token"])
    gm.post("G/rolls/check", **check_by(p.foe))
    assert "operator" in p.ana.get("log")["items"][-2]["summary"]
    assert gm.get("log/audit")["sound"]
    unknown = run("reset-token", p.gm.campaign, "--member", "Ana", "--database", server.database)
    assert (unknown.exit_code, f"{p.ana.id} (Ana)" in unknown.stderr) == (2, True)


def test_purge_removes_one_whole_campaign_and_nothing_else(server):
    gone, kept = party(server), party(server)
    gone.gm.post("webhooks", url="https://receiver.example/hook")
    command = ("purge", gone.gm.campaign, "--database", server.database)
    assert run(*command, input="n\n").exit_code == 1
    assert gone.gm.get("")["seq"]
    assert run(*command, "--yes").exit_code == 0
    assert (gone.gm.send("GET", "").status_code, kept.gm.get("log/audit")["sound"]) == (401, True)
    with closing(Database(server.database)) as database, database.reading() as connection:
        for table in schema.METADATA.sorted_tables:
            assert gone.gm.campaign not in str(connection.execute(select(*table.primary_key)).all()), table.name
    assert "no campaign" in run(*command, "--yes").stderr


def test_a_database_that_is_missing_or_from_a_newer_release_is_refused_untouched(tmp_path):
    newer, junk = tmp_path / "newer.db", tmp_path / "junk.db"
    junk.write_bytes(b"")
    with closing(Database(str(newer))) as database:
        schema.prepare(database)
        with database.writing() as connection:
            connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    before = newer.read_bytes()
    for arguments, said in (
        (("serve", "--port", "0", "--database", newer), "newer release"),
        (("purge", "cmp_any", "--yes", "--database", newer), "newer release"),
        (("restore", newer, "--database", tmp_path / "new.db"), "newer release"),
        (("restore", junk, "--database", tmp_path / "new.db"), "not a Rollbook backup"),
        (("backup", tmp_path / "b.db", "--database", tmp_path / "typo.db"), "no Rollbook database"),
    ):
        done = run(*arguments)
        assert (done.exit_code, said in done.stderr) == (2, True), arguments
    assert (newer.read_bytes(), sorted(tmp_path.iterdir())) == (before, [junk, newer])
