import hashlib
from contextlib import closing

import pytest
from sqlalchemy import text

from app.db import batches, campaigns, packing
from app.db.database import Database
from tests.support.client import Client
from tests.support.large import WIDE

pytestmark = pytest.mark.both_databases


def test_the_dictionary_never_changes():
    digest = "613f6aecdafeeeda32a6b70db3041055b6e5d734f5e9d8d6020b07a5553fd6b8"
    assert hashlib.sha256(packing.DICTIONARY).hexdigest() == digest


def test_a_row_that_was_packed_before_still_reads():
    packed = bytes.fromhex("28b52ffd26018033f500007092aca23030b97b5a6fc3a92e227d04fc5c8e835db648663ddfa36b088d468d52b6")
    assert packing.unpack(packed) == ['{"format":1}', [["table", "00", '{"summary":"Zoé rolls."}']]]


def test_small_rows_are_packed_and_large_ones_stay_text(server):
    gm = Client.new_campaign(server, "surge-d20")
    group = {"name": "Guard", "kind": "npc", "count": 50, "defense": 10, "max_vitality": 5, "notes": WIDE * 500}
    sent = [("rolls", {"notation": "d20", "label": 'a "b" \\ é'}), ("G/characters/group", group)]
    answers = [gm.ok("POST", path, body, key=path) for path, body in sent]
    assert [gm.ok("POST", path, body, key=path) for path, body in sent] == answers
    assert gm.get("log/audit")["sound"]
    with closing(Database(server.database)) as database, database.reading() as connection:
        query = text("SELECT packed IS NULL, parts = '' FROM entry WHERE campaign_id = :id AND seq > 1 ORDER BY seq")
        assert connection.execute(query, {"id": gm.campaign}).all() == [(False, True), (True, False)]
        stored = campaigns.entries(connection, gm.campaign, 1, 3)
        assert campaigns.times(connection, gm.campaign, [2, 3]) == {entry.seq: entry.at for entry in stored}


def test_a_batch_is_bounded_by_what_its_rows_unpack_to(server, monkeypatch):
    gm = Client.new_campaign(server, "surge-d20")
    for _ in range(4):
        gm.post("rolls", notation="100d6")
    monkeypatch.setattr(batches, "BATCH_BYTES", 15_000)
    batches._cut_short.cache_clear()
    with closing(Database(server.database)) as database, database.reading() as connection:
        assert [entry.seq for entry in campaigns.entries(connection, gm.campaign, 1, 5)] == [2, 3]
    batches._cut_short.cache_clear()
