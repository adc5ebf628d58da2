"""Nothing a client sends gives a 500, and each refusal says what to mend."""

import json
import socket

import pytest

from app.http.request_body import MAX_BODY
from tests.support import contract
from tests.support.cast import BO, OPEN_CHECKS, party
from tests.support.client import Client
from tests.support.random_games import GAMES

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def gm(server):
    return Client.new_campaign(server, "sol-fracta")


def npc(**raw):
    fields = {"name": '"Raider"', "kind": '"npc"', "max_ev": "5"} | raw
    return ("{" + ",".join(f'"{key}":{value}' for key, value in fields.items()) + "}").encode("latin-1")


BAD_BODIES = [
    (npc(max_ev="NaN"), "max_ev"),
    (npc(max_ev="-Infinity"), "max_ev"),
    (npc(max_ev="1e999"), "max_ev"),
    (npc(max_ev="1.5"), "max_ev"),
    (npc(max_ev="true"), "max_ev"),
    (npc(max_ev='"5 EV"'), "max_ev"),
    (npc(max_ev="-1"), "max_ev"),
    (npc(max_ev="9" * 30), "max_ev"),
    (npc(max_ev="9" * 5000), "body"),
    (npc(max_ev="null"), "max_ev"),
    (npc(name=r'"\ud800"'), "name"),
    (npc(name=r'"a\u0000b"'), "name"),
    (npc(name=r'"a\u0001b\u0002c\u0003"'), "name"),
    (npc(name=r'"\u001b[2J"'), "name"),
    (npc(name=r'"two\nlines"'), "name"),
    (npc(name='"   "'), "name"),
    (npc(name=f'"{"x" * 101}"'), "name"),
    (npc(name='"caf\xe9"'), "body"),
    (npc(kind='"monster"'), "kind"),
    (npc(kind="[]"), "kind"),
    (npc(hit_points="5"), "hit_points"),
    (npc(skills=r'{"\udc00":1}'), "skills"),
    (npc(skills=r'{"a\u0000":1}'), "skills.a\x00"),
    (npc(gear='[{"name":"Axe","kind":"weapon","nd":6,"edge":1}]'), "gear.0.edge"),
    (npc(gear="[" * 17 + "]" * 17), "body"),
    (npc(gear="[" * 50_000 + "]" * 50_000), "body"),
    (b'{"name":"A","name":"B","kind":"npc","max_ev":5}', "name"),
    (b'{"name":"A",}', "body"),
    (b"{'name':'A'}", "body"),
    (b"[]", "body"),
    (b"null", "body"),
    (b"", "name"),
    (b"{}", "name"),
    (b"\xff\xfe\x00", "body"),
]


def test_a_malformed_body_is_422_and_names_its_field(gm):
    for content, field in BAD_BODIES:
        problem = gm.refused("POST", "G/characters", content=content, headers=JSON)
        assert (problem["status"], problem["errors"][0]["field"]) == (422, field), content[:80]
        assert len(json.dumps(problem)) < 2_000


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + npc(),
        npc().decode().encode("utf-16"),
        npc(max_ev="5.0"),
        npc(kind='" NPC "', name='" Raider "'),
        b"\r\n" + npc().replace(b",", b",\r\n\t") + b"\r\n",
    ],
)
def test_the_same_body_saved_another_way_reads_the_same(gm, content):
    sheet = gm.ok("POST", "G/characters", content=content, headers={"Content-Type": "Application/JSON; charset=utf-8"})
    assert (sheet["name"], sheet["kind"], sheet["max_ev"]) == ("Raider", "npc", 5)


def test_text_is_kept_as_it_was_typed_and_names_match_however_they_are_spelled(gm):
    name = 'Zoé 🎲 "O\'Neil"; DROP TABLE entry; -- <b>{0}</b> %s \\'
    bo = gm.post("G/characters", **BO | {"name": name, "skills": {"E\u0301pée/Dague~1": 2}})["id"]
    gm.patch(f"G/characters/{bo}", skills={"épée/dague~1": 3})
    receipt = gm.post("G/rolls/check", actor=bo, essence=" Biological", skill="ÉPÉE/DAGUE~1 ", pause="NEVER")
    assert (receipt["rolls"][0]["target_number"], name in receipt["summary"]) == (6, True)
    unknown = gm.refused("POST", "G/rolls/check", {"actor": bo, "essence": "eb", "skill": "Juggling"})
    assert (unknown["code"], "Dague" in unknown["detail"]) == ("unknown_name", True)
    assert gm.verify().sound


def test_a_body_that_is_not_sent_as_json_is_told_so(gm):
    for headers in ({}, {"Content-Type": "application/x-www-form-urlencoded"}):
        problem = gm.refused("POST", "G/characters", content=npc(), headers=headers)
        assert (problem["status"], "application/json" in problem["detail"]) == (415, True)


def test_a_body_over_the_limit_is_a_413_problem(gm):
    content = b" " * MAX_BODY + npc()
    assert gm.refused("POST", "G/characters", content=content, headers=JSON)["code"] == "body_too_large"
    assert gm.refused("POST", "G/characters", content=iter([content[:9], content[9:]]), headers=JSON)["status"] == 413
    gm.ok("POST", "G/characters", content=content[-MAX_BODY:], headers=JSON)


def test_a_declared_size_over_the_limit_is_refused_before_the_body_comes(server):
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), timeout=30) as connection:
        connection.sendall(b"POST /v1/campaigns HTTP/1.1\r\nHost: test\r\nContent-Length: 99999999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_odd_paths_and_queries_are_problems(gm, server):
    for id in ("%00", "%ff", "%ED%A0%80", "x" * 3000, "a:b", "%27"):
        assert gm.refused("GET", f"characters/{id}")["status"] == 404
        assert Client(server.http, id, gm.game, gm.id, gm.token).send("GET", "snapshot").status_code == 404
    for path, query in (
        ("characters", {"limit": "0"}),
        ("characters", {"limit": "1001"}),
        ("rolls", {"actor": "\x00"}),
        ("resources", {"after": "\x00"}),
        ("log", {"after": "-1"}),
        ("log", {"after": "9" * 30}),
        ("log/export", {"after": "first"}),
    ):
        assert gm.refused("GET", path, params=query)["errors"][0]["field"] == next(iter(query))
    assert gm.refused("GET", "log/export", params={"after": 2})["code"] == "ahead_of_log"
    for response, code in (
        (server.http.get("/v1/nothing"), "not_found"),
        (server.http.put("/v1/campaigns"), "method_not_allowed"),
    ):
        assert (response.headers["content-type"], response.json()["code"]) == ("application/problem+json", code)
    unknown = server.http.post("/v1/campaigns", json={"name": "Mine", "game": "chess"})
    assert (unknown.status_code, "sol-fracta, surge-d20" in unknown.json()["detail"]) == (422, True)


ODD_VALUES = ["", "chr_none", "ﬃ" * 100, 0, -1, 1_000_000, True, [], [[]], {}, {"": {}}, {"-": 1}, ["-"]]


@pytest.mark.soak(but={"game": "freeform"})
@pytest.mark.parametrize("game", GAMES)
def test_no_field_of_any_command_can_cause_a_500(server, game):
    """Each command's own example, with real ids, and then with each of its fields at an odd value."""
    p = party(server, game)
    seats = [{"character": id} for id in (p.hero, p.foe)]
    fight = p.gm.post("G/encounters", name="Fight", participants=seats)["id"]
    spare = p.gm.member("Spare").id
    opened = p.gm.post("G/rolls/check", actor=p.friend, **OPEN_CHECKS[game])
    ids = {"campaign_id": p.gm.campaign, "character_id": p.friend, "encounter_id": fight, "member_id": spare}
    ids |= {"roll_id": opened["rolls"][0]["id"], "decision_id": opened["decisions"][0]["id"], "item_id": "spare"}
    headers, statuses, turn = {"Authorization": f"Bearer {p.gm.token}"}, set(), 0
    for command in server.http.get(f"/v1/games/{game}").json()["commands"]:
        if command["method"] == "DELETE":
            continue
        text = (
            json.dumps(command["example"]).replace("chr_00000003000a1b2", p.hero).replace("chr_00000004000c3d4", p.foe)
        )
        bodies = []
        for field in command["request_schema"].get("properties", ()):
            turn += 1
            bodies += [json.loads(text) | {field: ODD_VALUES[(turn + n) % len(ODD_VALUES)]} for n in (0, 5)]
        for body in (*bodies, json.loads(text)):
            response = server.http.request(command["method"], command["path"].format(**ids), json=body, headers=headers)
            assert response.status_code < 500, (command["name"], body, server.errors()[-2000:])
            statuses.add(response.status_code)
        contract.check(response)
    assert statuses >= {200, 201, 404, 409, 422}
    assert p.gm.get("log/audit")["sound"]


@pytest.mark.parametrize("listed", ["rolls", "encounters", "characters"])
def test_a_misspelt_status_is_refused_rather_than_matching_nothing(server, listed):
    problem = Client.new_campaign(server, "surge-d20").refused("GET", listed, params={"status": "opn"})
    assert (problem["status"], problem["errors"][0]["field"]) == (422, "status")
