import re
from urllib.parse import urljoin

import pytest

from app.games import load_games
from tests.support.client import Client
from tests.support.forking import ForkedServer

GAMES = list(load_games([]))


def test_the_page_and_all_that_it_loads_are_served_strictly_and_past_the_rate_limit(tmp_path):
    types = {"/": "text/html", "mjs": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    with ForkedServer(str(tmp_path / "rollbook.db"), rate_limit=30) as server:
        http, paths = server.start().http, ["/"]
        for path in paths:
            response = http.get(path).raise_for_status()
            assert response.headers["content-type"].startswith(types[path.rpartition(".")[2]])
            assert response.headers["referrer-policy"] == "no-referrer"
            assert response.headers["x-content-type-options"] == "nosniff"
            policy = response.headers["content-security-policy"]
            assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
            named = re.findall(r'(?:="(?=page/)|^import .* from ")([\w./-]+)"', response.text, re.MULTILINE)
            paths += {urljoin(path, name) for name in named} - set(paths)
        assert {"/page/verify.mjs", "/page/rollbook.mjs", "/page/rollbook-proofs.mjs", "/page/base.css"} < set(paths)
        assert http.get("/v1/games").status_code == 200


@pytest.mark.parametrize(
    "name",
    ["missing.mjs", "..%2Fmain.py", "%2E%2E", "..%5Cmain.py", "page.mjs", "ui", "ui/missing.mjs", "%2E%2E/main.py"],
)
def test_no_other_file_is_served(server, name):
    assert server.http.get(f"/page/{name}").status_code == 404


@pytest.mark.parametrize("game", GAMES)
def test_the_samples_can_be_created_as_they_are(server, game):
    gm = Client.new_campaign(server, game)
    samples = server.http.get(f"/v1/games/{game}").json()["samples"]
    kinds = [gm.post("G/characters", **sample)["kind"] for sample in samples]
    assert (kinds[:3], set(kinds[3:])) == (["pc"] * 3, {"npc"})


@pytest.mark.parametrize("game", GAMES)
def test_schemas_say_what_their_fields_name(server, game):
    commands = {c["name"]: c["request_schema"] for c in server.http.get(f"/v1/games/{game}").json()["commands"]}
    fields = [
        (name, field.get("items", field).get("x-refers-to", ""))
        for schema in commands.values()
        for name, field in schema.get("properties", {}).items()
    ]
    assert {what for name, what in fields if name in ("actor", "target", "targets", "character")} == {"character"}
    on_sheet = {what.removeprefix("sheet/") for _, what in fields if what.startswith("sheet/")}
    # In Freeform a stat is named within notation.
    assert bool(on_sheet) == (game != "freeform")
    assert on_sheet <= commands["create_character"]["properties"].keys()


@pytest.mark.parametrize("game", ["sol-fracta", "surge-d20"])
def test_an_attack_is_aimed_at_anyone_but_the_actor(server, game):
    commands = {c["name"]: c["request_schema"] for c in server.http.get(f"/v1/games/{game}").json()["commands"]}
    narrowed = {
        name for name, schema in commands.items() if "x-among" in schema.get("properties", {}).get("target", {})
    }
    assert narrowed == {"attack"}
    assert commands["attack"]["properties"]["target"]["x-among"] == {"except": "actor"}


def test_a_weapon_is_chosen_among_the_gear_of_that_kind(server):
    commands = {c["name"]: c["request_schema"] for c in server.http.get("/v1/games/sol-fracta").json()["commands"]}
    fields = commands["attack"]["properties"]
    assert fields["weapons"]["items"]["x-among"] == {"list": "gear", "where": {"kind": "weapon"}}
    assert fields["gear"]["x-among"] == {"list": "gear", "where": {}}
