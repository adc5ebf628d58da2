import json
import resource

import pytest

from app.sdk.testing import Table
from app.services import auditing
from tests.audit.forgery import DAMAGE, at, forged, game
from tests.audit.test_tampering import soften
from tests.support import contract
from tests.support.cast import OGRE, check_by, party
from tests.support.client import Client
from tests.support.random_games import GAMES
from tests.support.server import Server, rollbook


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The server that campaigns leave. Importing into `server` then covers both databases."""
    with Server(tmp_path_factory.mktemp("home") / "rollbook.db", max_import_bytes=200_000) as running:
        yield running


def send(server, content):
    response = server.http.post("/v1/campaigns/import", content=content)
    contract.check(response)
    return response


def imported(server, content):
    response = send(server, content)
    assert response.status_code == 201, response.text
    answer = response.json()
    return Client(server.http, answer["id"], answer["game"], answer["member"], answer["token"])


def everything(client):
    snapshot = {key: value for key, value in client.get("snapshot").items() if key not in ("seq", "hash", "commitment")}
    return snapshot, client.get("rolls"), client.send("GET", "rolls.csv").content


@pytest.mark.parametrize("leaving", [True, False], ids=["to it", "from it"])
def test_a_campaign_moves_with_its_secrets_and_open_rolls(home, server, leaving):
    source, destination = (home, server) if leaving else (server, home)
    p = party(source)
    p.gm.delete(f"members/{p.gm.member('Gone').id}")
    p.gm.post("G/rolls/check", **check_by(p.gm.post("G/characters", **OGRE, visibility="hidden")["id"]))
    p.gm.post("undo", seq=p.ben.post("G/rolls/check", **check_by(p.friend, visibility="private"))["seq"])
    blind, later = (
        p.ana.post("G/rolls/check", **check_by(p.hero, visibility="gm"))["rolls"][0]["id"] for _ in range(2)
    )
    p.gm.post(f"rolls/{blind}/reveal")
    answered = p.ben.post("G/rolls/check", **check_by(p.friend, pause="always"))
    p.ben.answer(answered)
    opened = p.ana.ok("POST", "G/rolls/check", check_by(p.hero, pause="always"), key="before-the-move")
    harm = {"character": p.foe, "amount": 5}
    p.gm.ok("POST", "G/resources/damage", harm, key="no-dice")
    export = p.gm.export()

    gm = imported(destination, export)
    assert (gm.campaign, gm.id) == (p.gm.campaign, p.gm.id)
    assert p.ana.via(destination).send("GET", "").status_code == 401
    assert everything(gm) == everything(p.gm)
    assert gm.export().splitlines()[:-2] == export.splitlines()[:-1]
    assert gm.get("log")["items"][-1]["type"] == "renewal"
    ana = p.ana.via(destination, gm.post(f"members/{p.ana.id}/rotate")["token"])
    assert everything(ana) == everything(p.ana)
    assert ana.get("")["commitment"] != p.ana.get("")["commitment"]

    retry = ana.refused("POST", "G/rolls/check", check_by(p.hero, pause="always"), key="before-the-move")
    assert (
        retry["code"]
        == gm.refused("POST", "G/resources/damage", harm, key="no-dice")["code"]
        == "answered_before_import"
    )
    assert (
        gm.refused("POST", f"decisions/{answered['decisions'][0]['id']}", {"option": "accept"})["code"]
        == "already_decided"
    )
    assert ana.answer(opened, "reroll")["rolls"][0]["status"] == "resolved"
    gm.post(f"rolls/{later}/reveal")
    assert [member.get("log/audit").get("failure") for member in (gm, ana)] == [None, None]
    assert send(destination, export).json()["code"] == "campaign_exists"


@pytest.mark.parametrize(
    "resave",
    [
        lambda export: b"\xef\xbb\xbf" + export.replace(b"\n", b"\r\n"),
        lambda export: b"\n" + export.replace(b"\n", b" \n\n").rstrip(),
        lambda export: export.decode().encode("utf-16"),
        lambda export: "\r".join(
            json.dumps(json.loads(line), ensure_ascii=False) for line in export.splitlines()
        ).encode(),
    ],
)
def test_a_file_that_has_been_through_an_editor_reads_the_same(home, server, resave):
    gm = Client.new_campaign(home, "surge-d20")
    gm.member("Zoé")
    assert imported(server, resave(gm.export())).export().splitlines()[:2] == gm.export().splitlines()[:2]


def test_an_export_can_be_continued_by_a_later_one(home, server):
    gm = Client.new_campaign(home, "surge-d20")
    first = gm.export()
    gm.member()
    assert "continuation" in send(server, gm.export(after=1)).json()["detail"]
    assert len(imported(server, first + gm.export(after=1)).get("members")["items"]) == 2


def test_a_cut_altered_or_partial_file_is_refused_by_line_and_leaves_nothing(server):
    table, ana = game()
    export = table.export()
    for content, said in (
        (export[: export.index(b"\n") + 200], "Line 2,"),
        (b"\n\n" + export.replace(b"joins", b"quits", 1), "Line 4,"),
        (forged(at(DAMAGE, soften)), f"Line {DAMAGE},"),
        (table.export(ana), "Only a GM's export"),
        (b"Dear diary", "not a Rollbook export"),
        (b"", "empty"),
    ):
        problem = send(server, content).json()
        assert (problem["status"], said in problem["detail"]) == (422, True), problem
    future = forged(lambda seq, bodies, _: [body.update(rules_version=99) for body in bodies if "command" in body])
    assert send(server, future).json()["code"] == "newer_rules"
    assert imported(server, export).get("")["seq"] == table.seq + 1


def test_a_file_over_the_limit_is_413(home):
    assert send(home, b"\n" * 200_001).status_code == 413


@pytest.mark.soak
def test_a_long_log_is_imported_by_the_command_and_audited_in_another_process(server, tmp_path):
    table = Table(GAMES["surge-d20"], campaign="cmp_long")
    ogre = table.character(**OGRE)
    for _ in range(auditing.SHORT_LOG + 300):
        table.do("check", **check_by(ogre))
    (tmp_path / "long.jsonl").write_bytes(table.export())
    assert (tmp_path / "long.jsonl").stat().st_size > auditing.SMALL_FILE

    answer = json.loads(rollbook("import", tmp_path / "long.jsonl", "--server", server.url).stdout)
    report = Client(server.http, answer["id"], answer["game"], answer["member"], answer["token"]).get("log/audit")
    assert (report["sound"], report["rules"]) == (True, {"passed": table.seq + 1, "unchecked": 0})


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can limit another process's files")
def test_an_import_with_no_temporary_space_is_503_and_can_be_repeated(home):
    export = Table(GAMES["surge-d20"], campaign="cmp_roomless").export() + b"\n" * 150_000
    before = resource.prlimit(home.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(home.process.pid, resource.RLIMIT_FSIZE, (100_000, before[1]))
    try:
        refused = send(home, export)
    finally:
        resource.prlimit(home.process.pid, resource.RLIMIT_FSIZE, before)
    assert (refused.status_code, refused.json()["code"]) == (503, "no_temporary_space")
    assert imported(home, export).campaign == "cmp_roomless"
