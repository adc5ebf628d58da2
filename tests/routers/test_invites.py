import logging
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import segno
from sqlalchemy import select, text

from app.db.database import Database
from app.db.schema import METADATA
from app.http.observability import JsonLines
from app.services.codes import new_code, plain_code
from tests.support.cast import KIRA
from tests.support.client import Client
from tests.support.server import Server
from tests.support.services import Service, device_of, join, send, try_joining
from tests.support.stored import unpacked


@pytest.fixture
def gm(server):
    return Client.new_campaign(server, "surge-d20")


def is_dead(server, code):
    return try_joining(server, code).json().get("code") == "invalid_code"


def test_by_default_a_code_makes_one_player(server, gm):
    invite = gm.post("invites")
    assert re.fullmatch("[0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4}", invite["code"])
    ana = join(server, invite["code"], name="Ana", device="Phone")
    member = ana.get(f"members/{ana.id}")
    assert (member["name"], member["role"], member["trusted"]) == ("Ana", "player", False)
    assert [token["name"] for token in ana.get(f"members/{ana.id}/tokens")["items"]] == ["Phone"]
    ana.post("rolls", notation="1d20")
    assert ana.verify().sound
    assert (is_dead(server, invite["code"]), gm.get("invites")["items"]) == (True, [])


def test_an_invite_gives_the_role_and_rights_that_it_was_made_with(server, gm):
    code = gm.post("invites", role="spectator", uses=3, physical_dice=True)["code"]
    sam = join(server, code)
    assert gm.get(f"members/{sam.id}").items() >= {"role": "spectator", "physical_dice": True}.items()
    assert [invite["uses_left"] for invite in gm.get("invites")["items"]] == [2]


@pytest.mark.parametrize(
    "typed",
    [
        *("01ab cd1e fg0h", " 01ABCD1EFG0H\n", "OlAB-CDIE-FGoH", "01AB\u2013CD1E\u2014FG0H.", "`01AB-CD1E-FG0H`"),
        *("\ufeff01AB\u00a0CD1E\u200bFG0H", "\uff10\uff11\uff21\uff22-CD1E-FG0H", "0\u0131ab-cd\u0130e-fg0h"),
    ],
)
def test_a_code_is_read_however_it_was_typed(typed):
    assert plain_code(typed) == "01ABCD1EFG0H"


def test_a_wrong_a_spent_a_deleted_and_an_expired_code_get_one_answer(server, gm):
    spent, deleted, expired = (gm.post("invites") for _ in range(3))
    join(server, spent["code"].lower())
    gm.delete(f"invites/{deleted['id']}")
    with closing(Database(server.database)) as database, database.writing() as connection:
        week = 7 * 24 * 60 * 60 * 1000
        connection.execute(text(f"UPDATE invite SET expires_at = expires_at - {week} WHERE id = '{expired['id']}'"))
    codes = new_code(), "", "?", spent["code"], deleted["code"], expired["code"]
    assert len({(answer.status_code, answer.text) for answer in (try_joining(server, code) for code in codes)}) == 1
    assert gm.get("invites")["items"] == []


def test_of_those_who_race_for_the_last_use_on_two_workers_one_wins(server, gm):
    with Server(server.database) as other, ThreadPoolExecutor(8) as threads:
        for _ in range(3):
            code = gm.post("invites", uses=2)["code"]
            answers = threads.map(try_joining, [server, other] * 4, [code] * 8)
            assert sorted(answer.status_code for answer in answers) == [201] * 2 + [404] * 6
        code = gm.post("invites")["code"]
        repeats = threads.map(try_joining, [server, other] * 4, [code] * 8, ["one key"] * 8)
        assert len({answer.raise_for_status().text for answer in repeats}) == 1
    assert len(gm.get("members")["items"]) == 8


def test_a_lost_answer_is_given_again_until_its_token_is_used(server, gm):
    code = gm.post("invites")["code"]
    first = try_joining(server, code, "key", name="Ana").json()
    again = try_joining(server, code.lower(), "key", name="Ana")
    assert (again.json(), again.headers["Idempotent-Replayed"]) == (first, "true")
    assert try_joining(server, code, "another key", name="Ana").status_code == 404
    assert try_joining(server, new_code(), "key", name="Ana").status_code == 404
    gm.via(token=first["token"]).post("rolls", notation="1d6")
    assert try_joining(server, code, "key", name="Ana").json() == first | {"token": ""}


def test_an_invite_for_a_member_adds_a_device(server, gm):
    ana = gm.member()
    for maker in (gm, ana):
        assert join(server, maker.post("invites", member=ana.id)["code"], name="Ignored").get("")["member"] == ana.id
    assert len(gm.get("members")["items"]) == len(ana.get(f"members/{ana.id}/tokens")["items"]) == 2
    assert ana.refused("POST", "invites", {"member": gm.id})["code"] == "gm_only"
    assert gm.refused("POST", "invites", {"member": ana.id, "role": "gm"})["errors"][0]["field"] == "role"
    assert gm.refused("POST", "invites", {"member": "mem_nobody"})["status"] == 404


def test_a_player_sees_and_deletes_only_their_own_invites(server, gm):
    ana = gm.member()
    theirs, own = gm.post("invites"), ana.post("invites", member=ana.id)
    assert [invite["id"] for invite in ana.get("invites")["items"]] == [own["id"]]
    assert gm.get("invites", limit=1)["next"] == theirs["id"]
    assert ana.refused("DELETE", f"invites/{theirs['id']}")["status"] == 404
    ana.delete(f"invites/{own['id']}")


def test_an_invite_does_not_outlive_the_right_of_whoever_made_it(server, gm):
    demoted, revoked, rotated, acted = (gm.member(name, "gm") for name in "ABCD")
    phone, id = device_of(gm)
    ana = gm.member()
    codes = [maker.post("invites")["code"] for maker in (demoted, revoked, rotated, phone)]
    codes += [gm.post("invites", member=ana.id)["code"]]
    codes += [by.ok("POST", "invites", headers={"Act-As": to.id})["code"] for by, to in ((demoted, gm), (gm, acted))]
    for member in (demoted, acted):
        gm.patch(f"members/{member.id}", role="player")
    gm.patch(f"members/{demoted.id}", role="gm")
    for path in (f"members/{revoked.id}", f"members/{ana.id}", f"members/{gm.id}/tokens/{id}"):
        gm.delete(path)
    rotated.via(token=gm.post(f"members/{rotated.id}/rotate")["token"]).get("")
    assert [is_dead(server, code) for code in codes] == [True] * 7
    assert gm.get("invites")["items"] == []


def test_a_join_is_logged_as_the_invites_maker(server, gm):
    ana = gm.member()
    join(server, gm.ok("POST", "invites", {"member": ana.id}, headers={"Act-As": ana.id})["code"])
    (entry,) = gm.get("log", after=2)["items"]
    assert (entry["type"], entry["by"], entry["via"]) == ("add_token", ana.id, gm.id)
    assert ana.verify().sound


def test_an_invite_takes_over_a_revoked_members_characters_that_are_still_free(server, gm):
    ana, ben = gm.member(), gm.member("Ben")
    kept, given, removed = (ana.post("G/characters", **KIRA)["id"] for _ in range(3))
    assert gm.refused("POST", "invites", {"characters": [kept]})["code"] == "already_owned"
    gm.delete(f"members/{ana.id}")
    for wrong in ({"role": "spectator"}, {"uses": 2}):
        assert gm.refused("POST", "invites", {"characters": [kept]} | wrong)["status"] == 422
    code = gm.post("invites", characters=[kept, given, removed])["code"]
    gm.patch(f"G/characters/{given}", owner=ben.id)
    gm.delete(f"G/characters/{removed}")
    cleo = join(server, code, name="Cleo")
    assert send(server, "GET", "/v1/me", token=cleo.token).json()["characters"] == [kept]
    assert cleo.verify().sound


def test_a_join_that_is_refused_spends_nothing(server, gm):
    code = gm.post("invites")["code"]
    gm.patch("", archived=True)
    assert try_joining(server, code).json()["code"] == "archived"
    gm.patch("", archived=False)
    join(server, code)


def test_wrong_codes_are_limited_by_address_and_right_ones_are_not(tmp_path):
    with Server(tmp_path / "rollbook.db", rate_limit=300) as limited:
        code = Client.new_campaign(limited, "surge-d20").post("invites", uses=9)["code"]
        assert [try_joining(limited, code).status_code for _ in range(5)] == [201] * 5
        assert [try_joining(limited, new_code()).status_code for _ in range(4)] == [404, 404, 404, 429]
        assert try_joining(limited, code).status_code == 429
        elsewhere = limited.http.post("/v1/join", json={"code": code}, headers={"X-Forwarded-For": "192.0.2.1"})
        assert elsewhere.status_code == 201


def test_no_code_token_or_key_is_stored_logged_or_exported(new_database):
    with Server(new_database()) as server:
        bot = Service.new(server)
        gm = bot.campaign()
        code, key = gm.ok("POST", "invites", {"uses": 2}, key="once")["code"], "the joiner's own key"
        assert "code" not in gm.ok("POST", "invites", {"uses": 2}, key="once")
        token = try_joining(server, code, key).json()["token"]
        refusal = try_joining(server, code, name="").text
        pending = bot.send("POST", f"/v1/services/{bot.id}/rotate").json()["key"]
        secrets = code, plain_code(code), key, token, device_of(gm)[0].token, bot.key, pending
        with closing(Database(server.database)) as database, database.reading() as connection:
            rows = [list(connection.execute(select(table))) for table in METADATA.sorted_tables]
        everything = f"{[tuple(row) for table in rows for row in table]} {gm.export()} {server.errors()} {refusal}"
        everything += unpacked(server.database)
    assert [secret for secret in secrets if secret in everything] == []
    quoted = logging.makeLogRecord({"msg": f"'{code}' {token} {bot.key}", "levelname": "ERROR"})
    assert "'[secret]' [secret] [secret]" in JsonLines().format(quoted)


def test_with_a_page_the_first_answer_has_a_link_and_its_qr_code(gm):
    body = {"page": "http://192.168.1.20:8000/table/?lang=fr"}
    invite, again = (gm.ok("POST", "invites", body, key="one-invite") for _ in range(2))
    assert invite["link"] == f"{body['page']}#code={invite['code']}"
    assert [list(map(int, row)) for row in invite["qr"]] == list(map(list, segno.make_qr(invite["link"]).matrix))
    assert invite["qr"][0].startswith("11111110")
    assert [again] == gm.get("invites")["items"]
    assert again.keys().isdisjoint({"code", "link", "qr", "page"})


def test_a_page_is_a_web_address_with_no_fragment(gm):
    for page in ("javascript:alert(1)", "/table", "http://", "http://a/#b", "http://a/ b", "http://a/" + "b" * 300):
        assert gm.refused("POST", "invites", {"page": page})["errors"][0]["field"] == "page"
