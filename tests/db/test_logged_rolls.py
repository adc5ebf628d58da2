"""A roll that its entry holds whole is stored once, and reads like any other."""

from contextlib import closing

import pytest
from sqlalchemy import event

from app.db.database import Database
from app.db.entities import Entities
from app.engine.state.records import Viewer
from tests.support.cast import OGRE, party

pytestmark = pytest.mark.both_databases


def documents(server, campaign):
    query = f"SELECT document FROM entity WHERE campaign_id = '{campaign}' AND kind = 'roll' ORDER BY key"
    with closing(Database(server.database)) as database, database.reading() as connection:
        return list(connection.exec_driver_sql(query).scalars())


def test_each_member_reads_the_rolls_that_their_log_shows_whichever_way_those_are_stored(server):
    p = party(server)
    requests = [{"notation": "d20"}, {"notation": "d20", "visibility": "private"}, {"notation": "1000d6"}]
    seqs = [p.ana.post("rolls", **request)["seq"] for request in requests]
    wall = p.gm.post("G/characters", **OGRE | {"max_vitality": 10_000})["id"]
    attack = {"actor": p.hero, "target": wall, "pause": "never"}
    seqs += [p.ana.post("G/rolls/attack", **attack)["seq"] for _ in range(60)]

    stored = documents(server, p.gm.campaign)
    assert [document[0] for document in stored[1:3]] == ["{", "{"]
    assert [stored[0], *stored[3:]] == [str(seq) for seq in (seqs[0], *seqs[3:])]
    for member, count in ((p.gm, 63), (p.ana, 63), (p.ben, 62)):
        logged = [roll for entry in member.get("log", limit=200)["items"] for roll in entry["rolls"]]
        assert len(logged) == count
        assert member.get("rolls", limit=200)["items"] == logged
        assert member.get(f"rolls/{logged[-1]['id']}") == logged[-1]
    assert ("target_number" in p.gm.get(f"rolls/{logged[-1]['id']}"), "target_number" in logged[-1]) == (True, False)


def test_undone_rolls_are_found_by_an_index_without_reading_the_others(server):
    p = party(server)
    seqs = [p.ana.post("rolls", notation="d20", visibility=seen)["seq"] for seen in ("public", "private") * 3]
    for seq in seqs[:2]:
        p.gm.post("undo", seq=seq)
    for member, expected in ((p.gm, seqs[:2]), (p.ben, seqs[:1])):
        assert [roll["seq"] for roll in member.get("rolls", status="undone")["items"]] == expected

    with closing(Database(server.database)) as database, database.reading() as connection:
        sent = []
        event.listen(connection, "before_cursor_execute", lambda *arguments: sent.append(arguments[2:4]))
        found = Entities(connection, p.gm.campaign).scan(Viewer(p.gm.id, is_gm=True), "roll", live=None, undone=True)
        assert [record.full["seq"] for record in found] == seqs[:2]
        if database.is_sqlite:
            query, values = sent[0]
            assert "ix_entity_undone" in str(connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}", values).all())


def test_the_decisions_of_a_page_of_rolls_are_found_by_an_index(server):
    p = party(server)
    (waiting,) = p.ana.post("rolls", notation="1d6!", dice={"dice": [6]})["rolls"]
    with closing(Database(server.database)) as database, database.reading() as connection:
        sent = []
        event.listen(connection, "before_cursor_execute", lambda *arguments: sent.append(arguments[2:4]))
        found = Entities(connection, p.gm.campaign).children([waiting["id"], *map(str, range(49))])
        assert [record.id for record in found] == [waiting["decisions"][0]["id"]]
        if database.is_sqlite:
            query, values = sent[0]
            assert "ix_entity_parent" in str(connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}", values).all())
