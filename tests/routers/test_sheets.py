"""Edits that change nothing, imports and item routes, over HTTP."""

import json

import pytest

from tests.support.cast import KIRA, OGRE, party

BOW = {"name": "Bow", "kind": "ranged", "damage": 3, "capacity": 6}
RAT = OGRE | {"name": "Rat", "external_id": "rat", "max_vitality": 10, "weapons": [BOW]}


@pytest.fixture
def p(server):
    return party(server)


def imported(gm, *sheets):
    return gm.post("G/characters/import", characters=list(sheets))


def test_an_edit_that_changes_nothing_makes_no_entry(p):
    head, sheet = p.gm.get(""), f"G/characters/{p.hero}"
    edits = {sheet: p.gm.get(sheet), f"members/{p.ana.id}": {"name": "Ana"}, "G/house-rules": {}, "": {"name": "Test"}}
    for path, body in edits.items():
        receipt = p.gm.ok("PATCH", path, body)
        assert (receipt["unchanged"], receipt["seq"], receipt["hash"]) == (True, head["seq"], head["hash"])
    assert p.gm.get("") == head


def test_a_late_retry_of_an_edit_that_changed_nothing_puts_nothing_back(p):
    path = f"G/characters/{p.foe}"
    first = p.gm.ok("PATCH", path, {"vitality": 40}, key="once")
    p.gm.patch(path, vitality=5)
    for headers in ({}, {"View-As": "table"}):
        assert p.gm.ok("PATCH", path, {"vitality": 40}, key="once", headers=headers) == first
    assert p.gm.get(path)["vitality"] == 5
    assert p.gm.refused("PATCH", path, {"vitality": 1}, key="once")["code"] == "idempotency_key_reused"


def test_every_null_is_named(p):
    problem = p.gm.refused("POST", "G/characters", OGRE | {"notes": None, "weapons": [BOW | {"id": None}]})
    assert {error["field"] for error in problem["errors"]} == {"notes", "weapons.0.id"}
    assert any(error["message"].startswith("Null") for error in problem["errors"] if "notes" in error["field"])


def test_a_null_hides_no_other_fault(p):
    bad = OGRE | {"name": None, "defense": "high", "colour": "green", "weapons": [BOW | {"damage": "x"}, None]}
    fields = ["colour", "defense", "name", "weapons.0.damage", "weapons.1"]
    for method, path, body, within in (
        ("POST", "G/characters", bad, ""),
        ("PATCH", f"G/characters/{p.foe}", bad, ""),
        ("POST", "G/characters/import", {"characters": [OGRE, bad]}, "characters.1."),
    ):
        errors = p.gm.refused(method, path, body)["errors"]
        assert sorted(error["field"] for error in errors) == [within + field for field in fields]


def test_a_journal_reaches_its_owner_and_the_gm_by_every_route_and_nobody_else(p):
    made = p.ana.post("G/characters", **KIRA, journal="Dear diary")
    assert made["journal"] == "Dear diary"
    for path in (f"G/characters/{made['id']}", "snapshot", "log", "log/export"):
        reads = [client.send("GET", path).text for client in (p.ana, p.gm, p.ben)]
        reads += [p.gm.send("GET", path, headers={"View-As": who}).text for who in (p.ana.id, "table")]
        assert ["Dear diary" in text for text in reads] == [True, True, False, True, False], path
    assert all(client.get("log/audit")["sound"] for client in (p.ana, p.gm, p.ben))


def test_encounters_are_found_by_their_external_id(p):
    first, _ = (p.gm.post("G/encounters", name="Fight", external_id=id)["id"] for id in "ab")
    p.gm.patch(f"G/encounters/{first}", external_id="c", metadata={"map": "crypt"})
    found = p.ana.get("encounters", external_id="c")["items"]
    assert [(encounter["id"], encounter["metadata"]) for encounter in found] == [(first, {"map": "crypt"})]


def test_importing_again_updates_and_keeps_what_play_has_changed(p):
    start = p.gm.get("")["seq"]
    rat, bat = (c["id"] for c in imported(p.gm, RAT, RAT | {"external_id": "bat"})["characters"])
    assert p.gm.get("")["seq"] == start + 1
    assert imported(p.gm, RAT)["unchanged"]
    p.gm.patch(f"G/characters/{rat}", vitality=4, visibility="hidden", notes="Rabid", metadata={"token": "t"})
    p.gm.ok("PUT", f"G/characters/{rat}/weapons/bow", {"loaded": 2})
    stronger = RAT | {"max_vitality": 12, "weapons": [BOW | {"damage": 4}]}
    assert imported(p.gm, stronger, stronger | {"external_id": "bat"})["summary"] == "GM imports 2 sheets (0 new)."
    hurt, whole = p.gm.get(f"G/characters/{rat}"), p.gm.get(f"G/characters/{bat}")
    assert (hurt["vitality"], whole["vitality"], hurt["weapons"][0]["loaded"], hurt["weapons"][0]["damage"]) == (
        4,
        12,
        2,
        4,
    )
    assert (hurt["visibility"], hurt["notes"], hurt["metadata"]) == ("hidden", "Rabid", {"token": "t"})
    imported(p.gm, stronger | {"vitality": 9})
    assert p.gm.get(f"G/characters/{rat}")["vitality"] == 9
    assert p.gm.get("log/audit")["complete"]


@pytest.mark.parametrize(
    ("bad", "field", "code"),
    [
        ({"defense": "high"}, "defense", "invalid_request"),
        ({"vitality": 11}, "vitality", "invalid_request"),
        ({"owner": "mem_nobody"}, "owner", "not_found"),
        ({"external_id": "rat"}, "external_id", "invalid_request"),
        ({"external_id": "twin"}, "external_id", "ambiguous_external_id"),
    ],
)
def test_one_bad_sheet_is_named_by_index_and_field_and_nothing_is_stored(p, bad, field, code):
    for _ in range(2):
        p.gm.post("G/characters", **OGRE, external_id="twin")
    sheets = [RAT, OGRE, RAT | {"external_id": "bad"} | bad]
    problem = p.gm.refused("POST", "G/characters/import", {"characters": sheets})
    assert (problem["code"], [error["field"] for error in problem["errors"]]) == (code, [f"characters.2.{field}"])


def test_two_hundred_sheets_as_they_were_read_fit_in_an_import(p):
    sheet = p.gm.get(f"G/characters/{p.hero}") | {"notes": "A long history. " * 100}
    body = json.dumps({"characters": [sheet] * 200}, indent=1)
    answer = p.gm.ok("POST", "G/characters/import", content=body, headers={"Content-Type": "application/json"})
    assert len(answer["characters"]) == 200


def test_an_import_tells_players_nothing_of_the_hidden_or_of_notes(server):
    seen = []
    for hidden in (1, 3):
        p = party(server)
        ghosts = [OGRE | {"name": "SECRET", "visibility": "hidden"}] * hidden
        imported(p.gm, *ghosts, RAT | {"notes": "NOTED"})
        entry = p.ana.get("log")["items"][-1]
        seen.append((entry["summary"], [change["entity"][-7:-4] for change in entry["changes"]]))
        assert b"SECRET" not in p.ana.export()
        imported(p.gm, KIRA | {"notes": "NOTED"})
        imported(p.gm, RAT | {"notes": "NOTED", "defense": 1})
        imported(p.gm, RAT | {"notes": "NOTED again"})
        p.gm.post("disclosures", everything=True)
        assert b"NOTED" not in p.ana.export()
        assert p.ana.verify().complete
    assert seen == [("GM imports 1 sheet (1 new).", ["000"])] * 2


def test_an_item_is_put_and_deleted_by_itself(p):
    sheet = f"G/characters/{p.hero}"
    p.gm.ok("PUT", f"{sheet}/weapons/Arc d'été", BOW | {"loaded": "1"})
    p.gm.ok("PUT", f"{sheet}/weapons/arc d'été", {"damage": 9})
    assert p.gm.ok("PUT", f"{sheet}/weapons/sword", p.gm.get(sheet)["weapons"][0])["unchanged"]
    sword, bow = p.gm.get(sheet)["weapons"]
    assert (sword["damage"], bow["id"], bow["damage"], bow["loaded"]) == (5, "Arc d'été", 9, 1)
    for field, item in (("powers", {"name": "Hex"}), ("inventory", {"name": "Rope"}), ("counters", {"current": 3})):
        p.gm.ok("PUT", f"{sheet}/{field}/new", item)
        assert p.gm.get(sheet)[field][0].items() >= item.items()
        p.gm.delete(f"{sheet}/{field}/new")
        assert p.gm.get(sheet)[field] == []
        assert p.gm.refused("DELETE", f"{sheet}/{field}/new")["status"] == 404
    assert p.ben.verify().sound
    assert p.gm.verify().complete


def test_a_bad_item_is_refused(p):
    path = f"G/characters/{p.hero}/weapons"
    assert [e["field"] for e in p.gm.refused("PUT", f"{path}/axe", {"name": "Axe"})["errors"]] == ["kind", "damage"]
    assert p.gm.refused("PUT", f"{path}/sword", {"id": "axe"})["errors"][0]["field"] == "id"
    assert p.gm.refused("PUT", f"{path}/{'x' * 101}", BOW)["status"] == 422
    assert p.gm.refused("PUT", f"{path}/sword", BOW, headers={"If-Match": '"9"'})["status"] == 412


def test_an_owner_renames_an_item_and_changes_none_of_its_numbers(p):
    sheet = f"G/characters/{p.hero}"
    p.ana.ok("PUT", f"{sheet}/weapons/sword", {"name": "Sting"})
    p.ana.patch(sheet, weapons=[p.ana.get(sheet)["weapons"][0] | {"name": "Needle"}])
    assert p.ben.get(sheet)["items"][0]["name"] == "Needle"
    for method, item, body in (("PUT", "sword", {"damage": 6}), ("PUT", "bow", BOW), ("DELETE", "sword", None)):
        assert p.ana.refused(method, f"{sheet}/weapons/{item}", body)["code"] == "gm_judgment"
    for item in ("sword", "axe"):
        assert p.ana.refused("DELETE", f"G/characters/{p.foe}/weapons/{item}")["code"] == "not_your_character"


def test_a_counter_named_like_a_resource_of_the_game_is_told_so(p):
    problem = p.gm.refused("PUT", f"G/characters/{p.hero}/counters/Luck", {"current": 3})
    assert "the game's own resources" in problem["detail"]


def test_a_browser_may_put(p):
    asked = {"Origin": "https://vtt.example", "Access-Control-Request-Method": "PUT"}
    assert p.gm.http.options(p.gm.url(f"G/characters/{p.hero}/weapons/sword"), headers=asked).status_code == 200
