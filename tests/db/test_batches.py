from contextlib import closing

import pytest

from app.audit.checkpoint import Signer
from app.db import batches, campaigns
from app.db.database import Database
from app.db.entities import Entities
from app.engine.state.records import Viewer
from app.services import log, roll_table
from tests.support.client import Client
from tests.support.large import WIDE

pytestmark = pytest.mark.both_databases


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 30_000)
    batches._cut_short.cache_clear()
    yield
    batches._cut_short.cache_clear()


def test_large_rows_shorten_a_batch_and_none_is_lost(server, small_batches):
    gm = Client.new_campaign(server, "surge-d20")
    rolls = [gm.post("rolls", notation="100d6", label=WIDE * 500)["rolls"][0]["id"] for _ in range(7)]
    with closing(Database(server.database)) as database, database.reading() as connection:
        span = log.Span(campaigns.head(connection, gm.campaign), Viewer(gm.id, is_gm=True))
        *exported, _ = log.export(database, Signer(bytes(32)), span)
        assert max(map(len, exported)) in (2, 3)
        assert b"".join(line for batch in exported for line in batch) == gm.export().rpartition(b'{"checkpoint"')[0]

        assert len(campaigns.entries(connection, gm.campaign, 0, 8, newest_first=True)) in (2, 3)
        assert [entry.seq for entry in campaigns.entries_backwards(connection, gm.campaign, 1, 8)] == [*range(8, 1, -1)]
        assert [record.id for record in Entities(connection, gm.campaign).scan(span.viewer, "roll", live=None)] == rolls
        assert [len(batch) for batch in roll_table.batches(database, span)] == [3, 3, 1]
