import sqlite3
import stat
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from app.db import schema
from app.db.database import Database
from app.db.urls import Unusable
from tests.support.client import Client
from tests.support.server import Server, rollbook

pytestmark = pytest.mark.both_databases


@pytest.fixture
def database(new_database):
    with closing(Database(new_database())) as opened:
        schema.prepare(opened)
        yield opened


def test_the_migrations_give_the_schema_of_the_models(database):
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, schema.METADATA) == []


def test_the_database_itself_refuses_to_change_the_log(server):
    gm = Client.new_campaign(server, "surge-d20")
    before, own = gm.export(), f"campaign_id = '{gm.campaign}'"
    attempts = [f"UPDATE entry SET hash = 'x' WHERE {own}", f"DELETE FROM entry WHERE {own}", "DELETE FROM entry"]
    upsert = (
        f"INSERT INTO entry SELECT * FROM entry WHERE {own} ON CONFLICT (campaign_id, seq) DO UPDATE SET hash = 'x'"
    )
    # A plain connection, with none of the server's settings.
    if server.database.startswith("postgresql"):
        connection = psycopg.connect(server.database, autocommit=True)
        attempts += [upsert, "TRUNCATE entry", "TRUNCATE campaign CASCADE"]
    else:
        connection = sqlite3.connect(server.database, isolation_level=None, timeout=30)
        columns = "rowid, campaign_id, seq, hash, header, parts"
        attempts += [upsert, f"REPLACE INTO entry SELECT campaign_id, seq, 'x', '', '', packed FROM entry WHERE {own}"]
        attempts += [
            f"INSERT OR REPLACE INTO entry ({columns}) SELECT rowid, 'other', 1, 'x', 'x', 'x' FROM entry WHERE {own}"
        ]
    with closing(connection):
        for attempt in attempts:
            with pytest.raises((sqlite3.Error, psycopg.Error), match="append-only"):
                connection.execute(attempt)
    assert gm.export() == before


def test_hashed_text_is_stored_as_text(database):
    if database.is_sqlite:
        query = "SELECT type FROM pragma_table_info('entry') WHERE name IN ('header', 'parts')"
    else:
        query = "SELECT data_type FROM information_schema.columns WHERE column_name IN ('header', 'parts')"
    with database.reading() as connection:
        assert [kind.lower() for kind in connection.scalars(text(query))] == ["text", "text"]


def test_sqlite_is_synced_private_and_locked_from_the_start_of_a_write(tmp_path):
    path = tmp_path / "rollbook.db"
    with closing(Database(str(path))) as database, database.writing() as connection:
        names = ("journal_mode", "synchronous", "fullfsync", "recursive_triggers")
        assert [connection.scalar(text(f"PRAGMA {name}")) for name in names] == ["wal", 2, 1, 1]
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        with (
            closing(sqlite3.connect(path, timeout=0)) as other,
            pytest.raises(sqlite3.OperationalError, match="locked"),
        ):
            other.execute("BEGIN IMMEDIATE")


def test_several_servers_can_start_at_once_on_an_empty_database(new_database):
    location = new_database()
    servers = [Server(location, wait=False) for _ in range(3)]
    try:
        keys = {server.wait().http.get("/v1/signing-key").text for server in servers}
    finally:
        for server in servers:
            server.stop()
    assert len(keys) == 1


def test_a_database_from_a_newer_release_is_refused(database):
    with database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Unusable, match="newer release"):
        schema.prepare(database)


def test_a_database_that_cannot_hold_every_name_is_refused_untouched(postgres):
    with closing(Database(postgres.new_database("ENCODING LATIN1 TEMPLATE template0"))) as database:
        with pytest.raises(Unusable, match="LATIN1"):
            schema.prepare(database)
        assert schema.revision_of(database) is None


def test_a_database_that_converts_nothing_holds_every_name(postgres):
    with closing(Database(postgres.new_database("ENCODING SQL_ASCII TEMPLATE template0"))) as database:
        schema.prepare(database)
        with database.writing() as connection:
            connection.execute(text("INSERT INTO server VALUES ('name', :name)"), {"name": "Zoé 🎲"})
            assert connection.scalar(text("SELECT value FROM server WHERE name = 'name'")) == "Zoé 🎲"


def test_a_file_that_is_no_database_is_left_as_it_is(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database. " * 100)
    done = rollbook("serve", "--port", "0", "--database", tmp_path / "notes.txt")
    assert (done.returncode, "not a database" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert (tmp_path / "notes.txt").read_text() == "Not a database. " * 100
