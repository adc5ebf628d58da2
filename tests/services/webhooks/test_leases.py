"""Leases and the dispatcher, in this process."""

import asyncio
import json
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

from app.db import webhooks
from app.db.database import Unavailable
from app.db.webhooks import Attempt, Due
from app.engine.commands.campaign import NewCampaign
from app.games import load_games
from app.services.access import Ticket
from app.services.rollbook import Rollbook
from app.services.webhooks import dispatcher, leases, places, subscriptions
from app.services.webhooks.models import NewWebhook
from app.services.webhooks.retrying import Setback
from app.services.webhooks.sending import Network
from app.settings import Settings
from tests.support.random_games import GAMES
from tests.support.receiver import Receiver, eventually

pytestmark = pytest.mark.both_databases


async def subscribe(rollbook, receiver):
    """A webhook with one entry to send, in a campaign of its own."""
    opened = json.loads((await rollbook.open_campaign(NewCampaign(name="Test", game="surge-d20"))).body)
    create = partial(subscriptions.create, key=None, request=NewWebhook(url=receiver.url, after=0), allow_private=True)
    reply = await rollbook.change(Ticket(opened["id"], opened["token"]), create)
    return Due(opened["id"], json.loads(reply.body)["id"], False)


@pytest.fixture
def rollbook(new_database):
    with closing(Rollbook(Settings.model_construct(database=new_database()), load_games())) as opened:
        yield opened


@pytest.fixture
def subscribed(rollbook):
    """A database, the webhook in it that has one entry to send, and its receiver."""
    with Receiver() as receiver:
        yield rollbook.database, asyncio.run(subscribe(rollbook, receiver)), receiver


def test_a_lease_keeps_others_out_until_it_expires_and_then_its_holder(subscribed):
    database, due, _ = subscribed
    with database.writing() as connection:
        first = leases.take(connection, due, "one")
        assert (webhooks.due(connection, "two"), leases.take(connection, due, "two")) == ([], None)
        webhooks.put(connection, replace(first, leased_until=0))
        assert webhooks.due(connection, "two") == [due]
        assert leases.take(connection, due, "two")
        assert not leases.store(connection, first, leases.Progress(1, 0), release=True)
        assert webhooks.find(connection, due.campaign, due.id).cursor == 0


def test_a_courier_undoes_no_edit_and_only_its_last_attempts_are_kept(subscribed):
    database, due, _ = subscribed
    made = [Attempt(seq, 0, 0, "delivered", 200) for seq in range(80)]
    with database.writing() as connection:
        taken = leases.take(connection, due, "one")
        webhooks.put(connection, replace(taken, version=2, cursor=99, paused="gm"))
        for attempts in (made[:40], made[40:]):
            assert leases.store(connection, taken, leases.Progress(79, 1, attempts, Setback(60)), release=False)
        hook = webhooks.find(connection, due.campaign, due.id)
        assert (hook.cursor, hook.paused, hook.failures, hook.due_at) == (99, "gm", 0, 0)
        assert webhooks.attempts(connection, hook) == made[:29:-1]


def test_delivery_outlives_outages_and_a_stop_gives_the_lease_back(subscribed, monkeypatch):
    database, due, receiver = subscribed

    def failing_once(work):
        outages = [Unavailable()]

        def fail_or_work(*arguments, **options):
            if outages:
                raise outages.pop()
            return work(*arguments, **options)

        return fail_or_work

    async def dispatch():
        async with dispatcher.dispatching(database, GAMES, Network(allow_private=True)):
            await asyncio.to_thread(eventually, lambda: len(receiver.got) == 2)

    # The first request is answered but its success is lost. The second is still waiting when the worker stops.
    def store(connection, **options):
        if len(receiver.got) == 1:
            receiver.answering.clear()
            raise Unavailable
        return real_store(connection, **options)

    real_store = leases.store
    monkeypatch.setattr(leases, "store", store)
    monkeypatch.setattr(leases, "take", failing_once(leases.take))
    monkeypatch.setattr(webhooks, "due", failing_once(webhooks.due))
    monkeypatch.setattr(dispatcher, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(dispatcher, "_GRACE_SECONDS", 0.1)
    monkeypatch.setattr("app.services.webhooks.courier._LINGER_SECONDS", 0.1)
    asyncio.run(dispatch())

    def stored():
        with database.reading() as connection:
            return webhooks.find(connection, due.campaign, due.id)

    eventually(lambda: stored().leased_to is None)
    assert (receiver.seqs(), stored().cursor) == ([1, 1], 0)


def test_a_clock_that_is_set_back_holds_up_no_webhook(subscribed, monkeypatch):
    database, due, _ = subscribed
    clock = [2_000_000_000_000]
    monkeypatch.setattr("app.db.clock.now", lambda _: clock[0])
    with database.writing() as connection:
        for wait in (0, 600):
            taken = leases.take(connection, due, "one")
            leases.store(connection, taken, leases.Progress(0, 0, setback=Setback(wait)), release=True)
            assert webhooks.due(connection, "one") == ([] if wait else [due])
            clock[0] -= 86_400_000
            assert webhooks.due(connection, "one") == [due]

        assert leases.take(connection, due, "killed")
        clock[0] -= 500
        assert not leases.take(connection, due, "two")
        clock[0] -= 86_400_000
        assert leases.take(connection, due, "two")


def test_receivers_that_hang_in_every_place_keep_no_other_waiting_and_lose_nothing(rollbook, monkeypatch):
    monkeypatch.setattr(places, "MAX_COURIERS", 4)
    monkeypatch.setattr(places, "SLOW_SECONDS", 0.1)
    monkeypatch.setattr(dispatcher, "POLL_SECONDS", 0.02)
    monkeypatch.setattr("app.services.webhooks.courier._LINGER_SECONDS", 0.1)

    def cursors(hooks):
        with rollbook.database.reading() as connection:
            return [webhooks.find(connection, due.campaign, due.id).cursor for due in hooks]

    async def dispatch():
        hanging = [await subscribe(rollbook, slow) for _ in range(8)]
        # No request times out, so only one that is cut off can free a place.
        async with dispatcher.dispatching(rollbook.database, GAMES, Network(allow_private=True, timeout=600)):
            await asyncio.to_thread(eventually, lambda: len(slow.got) >= 4)
            await subscribe(rollbook, prompt)
            assert await asyncio.to_thread(prompt.through, 1) == [1]
            assert cursors(hanging) == [0] * 8
            slow.answering.set()
            await asyncio.to_thread(eventually, lambda: cursors(hanging) == [1] * 8)

    with Receiver() as slow, Receiver() as prompt:
        slow.answering.clear()
        asyncio.run(dispatch())
