"""Group commit: what shares a transaction shares neither its faults nor its waits."""

import asyncio
import sqlite3
import threading
from contextlib import closing
from contextvars import ContextVar
from inspect import isgeneratorfunction

import psycopg
import pytest

from app.db import campaigns, cohorts, credentials, driver, schema, writers
from app.db import database as database_module
from app.db.campaigns import Head, StoredEntry
from app.db.credentials import Login
from app.db.database import Database, Unavailable
from app.db.write_buffer import deferred_writes
from app.engine.model.pacing import in_one_step
from app.engine.model.refusals import Illegal

pytestmark = pytest.mark.both_databases

OWN = ContextVar("own")


@pytest.fixture
def database(new_database):
    with closing(Database(new_database(), pool_size=1)) as opened:
        schema.prepare(opened)
        yield opened


def create(id):
    return lambda connection: campaigns.create(connection, Head(id, "game", 0, ""))


def stored(database):
    with database.reading() as connection:
        return [head.id for head in campaigns.all_heads(connection)]


def in_steps(work):
    return work if isgeneratorfunction(work) else in_one_step(work)


def in_one_batch(database, jobs):
    """They queue behind a write that is let go only once all are waiting. Errors are returned."""

    async def run():
        begun, queued = threading.Event(), threading.Event()
        first = asyncio.ensure_future(database.write("", lambda _: (begun.set(), queued.wait())))
        await asyncio.to_thread(begun.wait)
        writes = (
            database.write_as(*login, in_steps(work)) if login else database.write(id, work)
            for id, work, *login in jobs
        )
        tasks = [asyncio.ensure_future(write) for write in writes]
        await asyncio.sleep(0)
        queued.set()
        return (await asyncio.gather(first, *tasks, return_exceptions=True))[1:]

    return asyncio.run(run())


def test_a_refusal_or_a_fault_in_a_batch_costs_the_others_nothing(database):
    def refuse(_):
        raise Illegal("no", "No.")

    def fail_halfway(connection):
        create("half")(connection)
        next(iter(()))

    jobs = [("a", create("a")), ("b", refuse), ("c", fail_halfway), ("d", create("d"))]
    first, refused, failed, last = in_one_batch(database, jobs)
    assert (first, type(refused), type(failed.__cause__), last) == (True, Illegal, StopIteration, True)
    assert stored(database) == ["a", "d"]


def test_a_campaign_that_a_frozen_worker_holds_stops_no_other(postgres, monkeypatch):
    monkeypatch.setattr(database_module, "LOCK_SECONDS", 0.05)
    location = postgres.new_database()
    with closing(Database(location, pool_size=1)) as database, psycopg.connect(location) as frozen:
        schema.prepare(database)
        in_one_batch(database, [("held", create("held"))])
        frozen.execute("SELECT * FROM campaign FOR UPDATE")
        locking = ("held", lambda connection: campaigns.head(connection, "held", lock=True))
        results = in_one_batch(database, [("a", create("a")), locking, locking, ("z", create("z"))])
        assert [type(result) for result in results] == [bool, Unavailable, Unavailable, bool]
        assert stored(database) == ["a", "held", "z"]


def seat(database, *ids):
    """Campaigns with one member, whose token hash is the campaign's id."""
    with database.writing() as connection:
        for id in ids:
            create(id)(connection)
            credentials.add(connection, id, "gm", id, b"secret")


def entry_in(id, token=None, step=1):
    """A job that signs in and appends an entry, as a command does. It answers with the entry's seq."""
    login = Login(id, token or id, None)

    def work(connection):
        found = credentials.find(connection, login, lock=True)
        if found is None:
            raise Illegal("no", "No.")
        with deferred_writes(connection, id):
            campaigns.append(connection, id, [StoredEntry(found.head.seq + step, "", "", [])])
        return found.head.seq + step

    return id, work, login


def seqs(database):
    with database.reading() as connection:
        return [head.seq for head in campaigns.all_heads(connection)]


@pytest.fixture
def noting_statements(monkeypatch):
    """Makes a job that notes the first word of each later statement."""
    compile = driver._compile

    def noting(run):
        def note(*arguments):
            compiled = compile(*arguments)
            run.append(compiled.sql.split()[0])
            return compiled

        return lambda _: monkeypatch.setattr(driver, "_compile", note)

    return noting


def test_a_batch_runs_each_statement_once_for_all_its_campaigns(database, noting_statements):
    seat(database, "a", "b", "c")
    run = []
    assert in_one_batch(database, [("", noting_statements(run)), *map(entry_in, "abc")])[1:] == [1, 1, 1]
    assert (run, seqs(database)) == (["INSERT", "UPDATE"], [1, 1, 1])


def test_a_lone_write_sends_postgresql_its_rows_in_one_statement(database, noting_statements):
    seat(database, "a")
    run = []
    in_one_batch(database, [("", noting_statements(run)), entry_in("a")])
    assert (run[1:], seqs(database)) == (["INSERT", "UPDATE"] if database.is_sqlite else ["WITH"], [1])


def test_a_write_sees_the_deferred_rows_of_its_campaign(database):
    seat(database, "a", "b")
    assert in_one_batch(database, list(map(entry_in, "abaab"))) == [1, 1, 2, 3, 2]
    assert seqs(database) == [3, 2]


def test_a_token_of_another_campaign_or_of_none_unlocks_nothing_in_a_batch(database):
    seat(database, "a", "b", "c")

    def whose(connection):
        return credentials.find(connection, Login("b", "c", None), lock=True).head.id

    jobs = [entry_in("a", token="wrong"), ("b", whose, Login("b", "c", None)), entry_in("c")]
    unknown, borrowed, own = in_one_batch(database, jobs)
    assert (type(unknown), borrowed, own, seqs(database)) == (Illegal, "c", 1, [0, 0, 1])


def test_a_deferred_row_that_cannot_be_stored_fails_only_its_own_write(database):
    seat(database, "a", "b", "c")
    in_one_batch(database, [entry_in("b")])
    first, repeated, last = in_one_batch(database, [entry_in("a"), entry_in("b", step=0), entry_in("c")])
    assert (first, last, seqs(database)) == (1, 1, [1, 1, 1])
    assert isinstance(repeated, sqlite3.IntegrityError | psycopg.IntegrityError)


def test_signing_in_to_a_campaign_that_a_frozen_worker_holds_stops_no_other(postgres, monkeypatch):
    monkeypatch.setattr(database_module, "LOCK_SECONDS", 0.05)
    location = postgres.new_database()
    with closing(Database(location, pool_size=1)) as database, psycopg.connect(location) as frozen:
        schema.prepare(database)
        seat(database, "a", "b", "c")
        frozen.execute("SELECT * FROM campaign WHERE id = 'b' FOR UPDATE")
        first, held, last = in_one_batch(database, list(map(entry_in, "abc")))
        assert (first, type(held), last, seqs(database)) == (1, Unavailable, 1, [1, 0, 1])


def test_a_newcomer_to_a_queue_that_has_stalled_is_turned_away(database, monkeypatch):
    monkeypatch.setattr(writers, "STALLED_SECONDS", -1)
    waited, turned_away = in_one_batch(database, [("a", create("a")), ("b", create("b"))])
    assert (waited, type(turned_away), stored(database)) == (True, writers.Overloaded, ["a"])


def noting(order, id):
    return id, lambda _: order.append(id)


def test_a_campaign_whose_work_outlasts_its_turn_lets_the_others_go_between(database, monkeypatch):
    monkeypatch.setattr(cohorts, "TURN_SECONDS", -1)
    order = []
    in_one_batch(database, [noting(order, id) for id in "a" * 40 + "bbc"])
    assert "".join(order) == "abcab" + "a" * 38


def test_a_postponed_write_keeps_its_place_in_its_campaign_and_is_stored_once(database, monkeypatch):
    monkeypatch.setattr(cohorts, "TURN_SECONDS", -1)
    seat(database, "a", "b")
    assert in_one_batch(database, list(map(entry_in, "abaab"))) == [1, 1, 2, 3, 2]
    assert seqs(database) == [3, 2]


def test_a_campaign_that_fills_the_queue_gives_up_a_place_to_another(new_database):
    order = []
    with closing(Database(new_database(), pool_size=1, max_waiting=3)) as database:
        results = in_one_batch(database, [noting(order, id) for id in "aaaab"])
    assert [isinstance(result, writers.Overloaded) for result in results] == [False, False, True, True, False]
    assert sorted(order) == ["a", "a", "b"]


def in_two_steps(order, id, token=None):
    """Its second step reads a context variable that its first has set."""

    def work(connection):
        OWN.set(id)
        order.append(f"{id}1")
        yield
        order.append(f"{OWN.get()}2")

    return id, work, Login(id, token or id, None)


def test_campaigns_go_through_their_steps_together_and_one_campaigns_writes_never_overlap(database, monkeypatch):
    monkeypatch.setattr(cohorts, "TURN_SECONDS", 60)
    seat(database, "a", "b")
    order = []
    in_one_batch(database, [in_two_steps(order, id) for id in "aab"])
    assert " ".join(order) == "a1 b1 a2 b2 a1 a2"


def test_writes_go_one_by_one_when_their_campaigns_are_not_all_locked(database, monkeypatch):
    monkeypatch.setattr(cohorts, "TURN_SECONDS", 60)
    seat(database, "a", "b")
    order = []
    in_one_batch(database, [in_two_steps(order, "a", "wrong"), in_two_steps(order, "b"), in_two_steps(order, "a")])
    assert " ".join(order) == "a1 a2 a1 a2 b1 b2"


def test_a_write_that_has_outlasted_its_turn_goes_on_to_its_end(database, monkeypatch):
    monkeypatch.setattr(cohorts, "TURN_SECONDS", -1)
    seat(database, "a", "b")
    order = []

    def in_three_steps(id):
        def work(connection):
            for _ in range(3):
                order.append(id)
                yield

        return id, work, Login(id, id, None)

    in_one_batch(database, list(map(in_three_steps, "ab")))
    assert "".join(order) == "abaabb"
