"""`Accept-Language`, on a real server."""

import json
import re
from itertools import islice

import pytest

from app.text.catalog import catalog_in
from tests.support.cast import check_by, party
from tests.support.client import Client
from tests.support.mirror import Mirror
from tests.support.random_games import GAMES
from tests.support.random_table import RandomTable

FRENCH = {"Accept-Language": "fr"}
TEXT = ("summary", "prompt", "text", "label", "warnings", "detail", "reason", "message")
TYPED = ("name", "label", "text", "reason", "skill", "item", "notation", "game", "initiative")


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("fr", "fr"),
        ("FR-ca", "fr"),
        ("fr_FR", "fr"),
        ("de-DE,de;q=0.9,fr;q=0.8,en;q=0.7", "fr"),
        ("en;q=0.5, fr ; q=0.9", "fr"),
        ("en-US,en;q=0.9,fr;q=0.8", "en"),
        ("fr;q=0", "en"),
        ("*, fr;q=0.5", "en"),
        ("de", "en"),
        ("fr;q=high,;;", "en"),
        ("", "en"),
    ],
)
def test_the_best_language_that_the_game_has_is_used(server, header, language):
    p = party(server)
    response = p.ana.send("GET", f"characters/{p.hero}", headers={"Accept-Language": header})
    assert response.headers["Content-Language"] == language
    assert response.json()["resources"][0]["label"] == {"en": "Vitality", "fr": "Vitalité"}[language]


def test_a_repeat_keeps_its_first_language_and_an_export_has_none(server):
    p = party(server)
    first = p.ana.send("POST", "G/rolls/check", check_by(p.hero), headers=FRENCH | {"Idempotency-Key": "one"})
    again = p.ana.send("POST", "G/rolls/check", check_by(p.hero), headers={"Idempotency-Key": "one"})
    assert (again.json(), again.headers["Content-Language"]) == (first.json(), "fr")
    assert p.ana.get("log")["items"][-1]["summary"].startswith("Kira rolls Force: ")
    for path in ("log/export", "rolls.csv"):
        assert p.ana.send("GET", path, headers=FRENCH).content == p.ana.send("GET", path).content


def test_a_refusal_says_which_language_it_is_in(server):
    p = party(server)
    ruled = p.ana.send("POST", "G/rolls/attack", {"actor": p.hero, "target": p.hero}, headers=FRENCH)
    assert (ruled.status_code, ruled.headers["Content-Language"], ruled.json()["code"]) == (409, "fr", "own_target")
    assert "cannot" not in ruled.json()["detail"]
    assert "journal" in p.ana.send("GET", "log?after=999", headers=FRENCH).json()["detail"]
    assert p.ana.send("POST", "G/rolls/attack", {}, headers=FRENCH).headers["Content-Language"] == "fr"
    assert p.ana.send("POST", "rolls", {"notation": "1d"}, headers=FRENCH).headers["Content-Language"] == "en"


def test_a_game_with_no_catalog_is_all_in_english(server):
    response = Client.new_campaign(server, "tug").send("GET", "log", headers=FRENCH)
    assert (response.headers["Content-Language"], " opens " in response.text) == ("en", True)
    assert [server.http.get(f"/v1/games/{id}").json()["languages"] for id in ("tug", "surge-d20")] == [
        ["en"],
        ["en", "fr"],
    ]


class Listening(RandomTable):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.heard, self.typed = set(), {"GM", GAMES[self.gm.game].name, self.gm.get("")["name"]}

    def ask(self, client, method, path, body=None, key=None):
        response = super().ask(client, method, path, body, key)
        self.typed.update(strings(body, TYPED))
        if method == "PUT":
            # An item with no name goes by the id in its path.
            self.typed.add(path.rpartition("/")[2])
        self.typed.update(name for field in ("skills", "attributes", "stats") for name in own_names(body, field))
        if response.is_success or response.status_code == 409:
            self.heard.update(strings(response.json(), TEXT))
        return response


def own_names(body, field):
    return [name for name in (body or {}).get(field, ()) if not name.islower()]


def strings(value, keys, within=False):
    """Under these keys, at any depth. What was sent is left out."""
    if isinstance(value, dict):
        for key in value.keys() - {"command", "given", "body"}:
            yield from strings(value[key], keys, key in keys or (key in ("before", "after") and _is_text(value)))
    elif isinstance(value, list):
        yield from (found for item in value for found in strings(item, keys, within))
    elif within and isinstance(value, str):
        yield value


def _is_text(change):
    return change.get("path", "")[1:] in TEXT


def words_of(text):
    return set(re.findall(r"\b[^\W\d]+\b", text.lower()))


@pytest.mark.soak(but={"game": "freeform"})
@pytest.mark.parametrize("game", GAMES)
def test_random_play_in_french_holds_no_english_and_stays_in_sync(server, game):
    table = Listening(server, game, 5 + server.database.startswith("postgresql"), "fr")
    mirror = Mirror(table.ask(table.gm, "GET", "snapshot").json())
    for turn in range(200):
        table.play(f"move-{turn}")
    snapshot = table.ask(table.gm, "GET", "snapshot").json()
    for client in table.clients.values():
        for path in ("log?limit=1000", "rolls?limit=1000", *(f"characters/{id}/commands" for id in table.sheets)):
            table.ask(client, "GET", path)
    with table.gm.stream(headers=FRENCH, after=mirror.seq) as entries:
        streamed = list(islice(entries, snapshot["seq"] - mirror.seq))
    assert streamed[:20] == table.ask(table.gm, "GET", f"log?after={mirror.seq}&limit=20").json()["items"]
    mirror.follow(iter(streamed), snapshot["seq"])
    assert mirror.matches(snapshot)

    catalogs = (catalog_in(package).languages["fr"].values() for package in ("app", GAMES[game].text))
    pieces = (p for catalog in catalogs for variants in catalog for v in variants for form in v.forms for p in form)
    french = words_of(" ".join(f"{piece.text} {piece.spec}" for piece in pieces))
    allowed = french | words_of(json.dumps(sorted(table.typed), ensure_ascii=False))
    assert len(table.heard) > 200
    assert [text for text in sorted(table.heard) if words_of(re.sub("`.*?`", "", text)) - allowed] == []
    assert french & {"the", "and", "with", "of", "is", "damage", "roll", "turn", "against"} == set()
