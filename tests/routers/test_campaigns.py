from contextlib import closing

import pytest
from sqlalchemy import func, select

from app.db import purging
from app.db.database import Database
from app.db.schema import METADATA
from tests.support.cast import KIRA
from tests.support.client import Client
from tests.support.mirror import Mirror
from tests.support.server import Server, run
from tests.support.services import Service, device_of, join, try_joining

pytestmark = pytest.mark.both_databases


@pytest.fixture
def gm(server):
    return Client.new_campaign(server, "surge-d20")


def rows_of(location, campaign):
    with closing(Database(location)) as database, database.reading() as connection:
        keys = {table.name: table.c.get("campaign_id") for table in METADATA.sorted_tables}
        keys["campaign"] = METADATA.tables["campaign"].c.id
        counts = {
            n: connection.scalar(select(func.count()).where(c == campaign)) for n, c in keys.items() if c is not None
        }
    return {name: count for name, count in counts.items() if count}


def with_everything(bot):
    """A campaign with rows in every table."""
    gm = bot.seat(bot.create(key="k" * 32, external_id="channel").json())
    ana = join(bot.server, gm.post("invites", uses=2)["code"])
    gm.post("webhooks", url="https://receiver.example/hook")
    for _ in range(45):
        ana.post("rolls", notation="1d6")
    gm.patch("", archived=True)
    return gm, ana


def test_an_edit_changes_only_what_it_names_and_is_logged(gm):
    ana = gm.member()
    gm.patch("", name="Dawn", external_id="room 1", metadata={"Colour": " red\n", "colour": "blue", "none": ""})
    receipt = gm.patch("", metadata={"colour": "", "size": "9"})
    shown = ana.get("")
    assert (shown["name"], shown["external_id"], shown["archived"]) == ("Dawn", "room 1", False)
    assert shown["metadata"] == {"Colour": " red\n", "size": "9"}
    assert receipt["summary"] == "GM edits the campaign: metadata."
    assert gm.refused("POST", "undo", {"seq": receipt["seq"], "cascade": True})["code"] == "cannot_undo"
    gm.patch("", clear=["external_id"], metadata={"Colour": "", "size": ""})
    assert not gm.get("").keys() & {"external_id", "metadata"}
    assert ana.verify().sound


def test_a_client_that_keeps_a_copy_is_told_to_take_a_new_snapshot_after_an_edit(gm):
    ana = gm.member()
    copy = Mirror(ana.get("snapshot"))
    gm.patch("", name="Dawn")
    (entry,) = ana.get("log", after=copy.seq)["items"]
    copy.apply(entry)
    assert entry["resync"]


def test_an_edit_of_a_version_that_has_passed_is_refused(gm):
    read = {"If-Match": gm.send("GET", "").headers["ETag"]}
    gm.ok("PATCH", "", {"name": "Dawn"}, headers=read)
    assert gm.refused("PATCH", "", {"name": "Dusk"}, headers=read)["status"] == 412


@pytest.mark.parametrize("metadata", [{"one more": "x"}, {"k" * 41: ""}, {"0": "v" * 2001}, {"0": 1}, {"": "x"}])
def test_metadata_past_its_limits_changes_nothing(gm, metadata):
    gm.patch("", metadata={str(n): "v" * 2000 for n in range(50)})
    assert gm.refused("PATCH", "", {"metadata": metadata})["status"] == 422


def test_an_archived_campaign_is_read_and_exported_and_takes_no_play(gm):
    ana = gm.member()
    hook = gm.post("webhooks", url="https://receiver.example/hook")["id"]
    kira = ana.post("G/characters", **KIRA)["id"]
    answered = ana.ok("POST", "rolls", {"notation": "1d6"}, key="before")
    assert gm.patch("", archived=True)["summary"] == "GM archives the campaign."
    for method, path, body in (
        *(("POST", path, {"notation": "1d6"}) for path in ("rolls", "rolls/preview")),
        *(("POST", path, {}) for path in ("invites", f"members/{ana.id}/tokens")),
        ("POST", "undo", {"seq": 3}),
        ("PATCH", "", {"name": "Dawn"}),
        ("PATCH", f"webhooks/{hook}", {"paused": True}),
        ("POST", "webhooks", {"url": "https://receiver.example/hook"}),
    ):
        assert gm.refused(method, path, body)["code"] == "archived", path
    assert ana.ok("POST", "rolls", {"notation": "1d6"}, key="before") == answered
    assert {(found["available"], found["code"]) for found in ana.get(f"characters/{kira}/commands")["items"]} == {
        (False, "archived")
    }
    assert ana.get("snapshot")["archived"]
    assert ana.verify().sound
    gm.patch("", archived=False, name="Dawn")
    ana.post("rolls", notation="1d6")


def test_access_to_an_archived_campaign_can_still_be_taken_away(gm):
    ana = gm.member()
    _, device = device_of(ana)
    invite, hook = gm.post("invites")["id"], gm.post("webhooks", url="https://receiver.example/hook")["id"]
    gm.patch("", archived=True)
    gm.post(f"members/{ana.id}/rotate")
    for path in (f"members/{ana.id}/tokens/{device}", f"invites/{invite}", f"webhooks/{hook}", f"members/{ana.id}"):
        gm.delete(path)
    assert ana.send("GET", "").status_code == 401


def test_only_an_archived_campaign_is_deleted(gm):
    assert gm.refused("DELETE", "")["code"] == "not_archived"


def test_deleting_takes_every_row_of_one_campaign_and_ends_its_streams(server):
    bot = Service.new(server)
    (gm, ana), neighbour = with_everything(bot), bot.campaign()
    before, export = rows_of(server.database, neighbour.campaign), gm.export()
    assert len(rows_of(server.database, gm.campaign)) == 9
    with ana.stream(after=ana.get("")["seq"]) as entries:
        assert gm.delete("") == {"id": gm.campaign}
        assert list(entries) == []
    assert (rows_of(server.database, gm.campaign), rows_of(server.database, neighbour.campaign)) == ({}, before)
    assert (gm.send("DELETE", "").status_code, ana.send("GET", "").status_code) == (404, 401)
    assert bot.send("POST", "/v1/campaigns/import", content=export).status_code == 201


def test_a_deletion_that_a_crash_cut_short_is_gone_to_all_and_is_finished_later(new_database, tmp_path, monkeypatch):
    location = new_database()
    with Server(location) as server:
        bot = Service.new(server)
        (gm, ana), (again, _) = with_everything(bot), with_everything(Service.new(server))
        gm.patch("", archived=False)
        code, export = gm.post("invites")["code"], again.export()
        monkeypatch.setattr(purging, "STEP_SECONDS", 0)
        with closing(Database(location)) as database, database.writing() as connection:
            for campaign in (gm.campaign, again.campaign):
                purging.begin(connection, campaign)
            assert purging.step(connection, again.campaign)
        assert (ana.send("GET", "").status_code, try_joining(server, code).status_code) == (401, 404)
        assert (bot.campaigns(), bot.create(external_id="channel").json()["id"] == gm.campaign) == ([], False)
        assert run("backup", tmp_path / "backup.db", "--database", location).exit_code == 0
        assert rows_of(str(tmp_path / "backup.db"), gm.campaign) == {}
        assert server.http.post("/v1/campaigns/import", content=export).status_code == 201
    assert rows_of(location, gm.campaign)["entry"] > 45
    with Server(location) as server:
        assert any(not rows_of(location, gm.campaign) for _ in range(2_000))
    assert rows_of(location, again.campaign)["entry"] > 45
