"""What was stored with a release opens whole, on both databases."""

import re
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import MetaData, select

from app.db import schema
from app.db.database import Database
from tests.releases import RELEASES, read, read_json
from tests.support.client import Client
from tests.support.forking import ForkedServer
from tests.support.mirror import Mirror
from tests.support.server import run


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


def missing(was, now, at=""):
    """The places where an old answer is not found in a new one, which may have more fields."""
    if isinstance(was, dict) and isinstance(now, dict):
        return [place for key in was for place in missing(was[key], now.get(key), f"{at}/{key}")]
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        return [place for n, item in enumerate(was) for place in missing(item, now[n], f"{at}/{n}")]
    return [] if was == now else [at]


def as_released(file, location):
    """Fills an empty database of either kind, at the schema that the release had."""
    with closing(Database(str(file))) as old, closing(Database(location)) as new:
        revision = schema.revision_of(old)
        with old.reading() as source, new.writing() as destination:
            command.upgrade(schema.alembic_config(destination), revision)
            tables = MetaData()
            tables.reflect(source, only=lambda name, _: name != "alembic_version")
            for table in tables.sorted_tables:
                if rows := [dict(row) for row in source.execute(select(table)).mappings()]:
                    destination.execute(table.insert(), rows)
    return location


def plays_on(gm, release):
    """A French reader's copy stays true while the release's documents gain their words."""
    french = {"headers": {"Accept-Language": "fr"}}
    mirror, was = Mirror(gm.ok("GET", "snapshot", **french)), gm.get("log/audit")
    (roll, *_) = gm.get("snapshot")["rolls"]
    for old in (roll, *gm.get("rolls", limit=3)["items"]):
        assert old["at"] == gm.get("log", after=old["seq"] - 1, limit=1)["items"][0]["at"]
    for character in gm.get("characters")["items"]:
        gm.patch(f"G/characters/{character['id']}", name=f"{character['name']} II")
    while rolls := gm.get("snapshot")["rolls"]:
        gm.answer(rolls[0]["decisions"][0])
    assert gm.get(f"rolls/{roll['id']}")["status"] == "resolved"
    gm.post("undo", seq=roll["seq"], cascade=True)
    gm.post("rolls", notation="1d20")
    approves = gm.get("G/house-rules")["approve_characters"]
    # 0.1.0 had no such rule, and its tables must not gain it.
    assert not (approves and release.name == "0.1.0")
    changed = gm.patch("G/house-rules", approve_characters=not approves)
    assert changed["summary"].endswith(f"(approve characters: {'no' if approves else 'yes'}).")
    now, report = gm.ok("GET", "snapshot", **french), gm.get("log/audit")
    mirror.follow(iter(gm.ok("GET", f"log?after={mirror.seq}&limit=1000", **french)["items"]), now["seq"])
    assert mirror.matches(now)
    assert (report["sound"], report["rules"]["unchecked"], report["other_wording"]) == (True, 0, was["other_wording"])


def test_its_database_answers_as_it_did_and_plays_on(release, new_database, tmp_path):
    file, played = tmp_path / "rollbook.db", read_json(release / "played.json.gz")
    file.write_bytes(read(release / "rollbook.db.gz"))
    location = new_database()
    with ForkedServer(as_released(file, location) if "://" in location else file) as server:
        server.start()
        assert server.http.get("/v1/signing-key").json()["public_key"] == played["signing_key"]
        for game, campaign in played["campaigns"].items():
            members = {id: Client(server.http, campaign["id"], game, id, t) for id, t in campaign["tokens"].items()}
            for id, path, answer in campaign["reads"]:
                assert missing(answer, members[id].ok("GET", path)) == [], path
            for id, request, answer in campaign["answered"]:
                assert members[id].ok(**request) == answer
            assert members[campaign["gm"]].export() == read(release / f"{game}.jsonl.gz")
            gm = members[campaign["gm"]]
            undone = [roll for roll in gm.get("rolls", limit=1000)["items"] if roll["status"] == "undone"]
            assert gm.get("rolls", status="undone")["items"] == undone != []
            plays_on(gm, release)


def test_its_exports_import_and_play_on(release, new_database):
    with ForkedServer(new_database()) as server:
        server.start()
        for game, campaign in read_json(release / "played.json.gz")["campaigns"].items():
            export = read(release / f"{game}.jsonl.gz")
            created = server.http.post("/v1/campaigns/import", content=export).raise_for_status().json()
            gm = Client(server.http, created["id"], game, created["member"], created["token"])
            (was,) = (answer for id, path, answer in campaign["reads"] if (id, path) == (gm.id, "snapshot"))
            # An import renews the dice secrets, in an entry of its own.
            assert sorted(missing(was, gm.get("snapshot"))) == ["/commitment", "/hash", "/seq"]
            plays_on(gm, release)


def test_its_exports_verify_and_its_backup_restores(release, tmp_path):
    played = read_json(release / "played.json.gz")
    exports = list(release.glob("*.jsonl.gz"))
    assert len(exports) == 2 * len(played["campaigns"])
    for export in exports:
        done = run("verify", "-", "--public-key", played["signing_key"], input=read(export))
        assert done.exit_code == 0, done.output
    (tmp_path / "backup.db").write_bytes(read(release / "rollbook.db.gz"))
    done = run("restore", tmp_path / "backup.db", "--database", tmp_path / "restored.db")
    assert done.stdout.startswith(f"Restored {len(played['campaigns'])} campaigns"), done.stderr


def test_its_campaigns_can_be_disclosed(release, tmp_path):
    file, played = tmp_path / "rollbook.db", read_json(release / "played.json.gz")
    file.write_bytes(read(release / "rollbook.db.gz"))
    with ForkedServer(file) as server:
        server.start()
        for game, campaign in played["campaigns"].items():
            members = [Client(server.http, campaign["id"], game, id, t) for id, t in campaign["tokens"].items()]
            gm, player, *_ = members
            characters = gm.get("characters")["items"]
            notes = re.findall(rb'notes\\":\\"([^\\]+)', gm.export())
            unchecked = [player.get("log/audit")["rules"]["unchecked"]]
            for scope in ({"characters": [character["id"] for character in characters]}, {"everything": True}):
                gm.post("disclosures", **scope)
                report = player.get("log/audit")
                assert report["sound"], report["failure"]
                assert notes
                assert not any(note in player.export() for note in notes)
                unchecked.append(report["rules"]["unchecked"])
            assert unchecked[0] > unchecked[1] >= unchecked[2], unchecked
            gm.post("disclosures", everything=True, notes=True)
            assert player.get("log/audit")["complete"]
