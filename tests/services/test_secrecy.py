"""Random games over HTTP, with every route that the OpenAPI document lists read as a player and a spectator."""

import json
import re
from itertools import islice

import pytest

from tests.support import contract
from tests.support.acting import Acting
from tests.support.random_games import GAMES, MARKER
from tests.support.random_table import RandomTable


class Watched(RandomTable):
    """Keeps all that anyone but the GM is told."""

    def __init__(self, server, game, seed, language="en"):
        super().__init__(server, game, seed, language)
        self.told, self.read = [], set()
        self.gm.post("webhooks", url=f"https://{MARKER}.invalid/{MARKER}", view="gm")
        self.webhooks = self.gm.get("webhooks")["items"]

    @property
    def hidden(self):
        """Ids that were out of the players' sight from the start, and stay so."""
        return {id for id, sheet in self.sheets.items() if MARKER in sheet["name"]}

    def ask(self, client, method, path, body=None, key=None):
        response = super().ask(client, method, path, body, key)
        if client is not self.gm:
            self.told.append((method, path, response.text))
        return response

    def read_every_route(self, client):
        snapshot = self.gm.get("snapshot") | {"rolls": self.gm.get("rolls", limit=1000)["items"]}
        snapshot["webhooks"] = self.webhooks
        for template in self.routes():
            path = template.removeprefix("/v1/campaigns/{campaign_id}").lstrip("/")
            if path == "log/stream":
                with client.stream(headers=self.headers) as entries:
                    self.told.append(("GET", path, json.dumps(list(islice(entries, snapshot["seq"])))))
                self.read.add(template)
                continue
            kind = re.search(r"\{(\w+)_id\}", path)
            for id in [found["id"] for found in snapshot[f"{kind[1]}s"]][-12:] if kind else [""]:
                paged = (
                    "?limit=1000"
                    if "limit" in json.dumps(contract.document()["paths"][template]["get"]["parameters"])
                    else ""
                )
                self.ask(client, "GET", re.sub(r"\{\w+\}", id, path) + paged)
                self.read.add(template)

    def routes(self):
        paths = contract.document()["paths"]
        others = [f"/{game}/" for game in (*GAMES, "tug") if game != self.gm.game]
        return {
            p for p in paths if "get" in paths[p] and "{campaign_id}" in p and not any(game in p for game in others)
        }


@pytest.mark.soak(but={"game": "surge-d20", "language": "en"})
@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("game", GAMES)
def test_no_route_shows_a_secret_and_the_exports_still_verify(server, game, language):
    table = Watched(server, game, len(game) + server.database.startswith("postgresql"), language)
    readers = []
    for turn in range(1, 161):
        table.play(f"move-{turn}")
        if turn % 40 == 0:
            roles = {member["role"]: table.clients[member["id"]] for member in table.gm.get("members")["items"]}
            readers = [roles["player"], roles["spectator"]]
            table.read_every_route(readers[turn // 40 % 2])

    assert MARKER.encode() in table.gm.export()
    assert len(table.routes() - table.read) <= 1, "only a decision may happen never to be open when routes are read"
    for secret in (MARKER, table.webhooks[0]["id"], table.webhooks[0]["url"], *table.hidden):
        assert [(method, path) for method, path, text in table.told if secret in text] == [], secret
    assert sum('"events":[{' in text for *_, text in table.told) > 10
    assert [(method, path) for method, path, text in table.told if '"words"' in text and "export" not in path] == []
    for reader in (table.gm, *readers):
        assert reader.verify().failure is None
        assert reader.get("log/audit").get("failure") is None


class Onlooked(Watched):
    """The GM sends each move, for whoever makes it, and has it shown to the table too."""

    def __init__(self, server, game, seed):
        super().__init__(server, game, seed)
        self.second = self.gm.member("Second", "gm")
        self.clients[self.second.id] = self.second
        self.reshown = 0

    def ask(self, client, method, path, body=None, key=None):
        if isinstance(client, Acting):
            return self.ask_with(client.headers, method, path, body, key)
        if method == "GET":
            return RandomTable.ask(self, client, method, path, body, key)
        acting = {"Act-As": client.id}
        # In turn, the table's answer is the first and a repeat.
        if self.rng.random() < 0.5 and path != "members":
            self.ask_with(acting | {"View-As": "table"}, method, path, body, key)
        response = self.ask_with(acting, method, path, body, key, is_secret=client in (self.gm, self.second))
        self.ask_with(acting | {"View-As": "table"}, method, path, body, key)
        if key and client is self.gm and response.is_success and "Idempotent-Replayed" not in response.headers:
            # Another GM sees the same, so what is made from the log must be the first answer again.
            again = self.ask_with({"View-As": self.second.id}, method, path, body, key, is_secret=True)
            assert unordered(again.json()) == unordered(response.json()), path
            self.reshown += 1
        return response

    def ask_with(self, headers, method, path, body, key, *, is_secret=False):
        self.headers, plain = self.headers | headers, self.headers
        response = RandomTable.ask(self, self.gm, method, path, body, key)
        self.headers = plain
        if not is_secret:
            self.told.append((method, path, response.text))
        return response


def unordered(answer):
    lasting = {name: value for name, value in answer.items() if name not in ("warnings", "token")}
    return {name: sorted(map(str, value)) if isinstance(value, list) else value for name, value in lasting.items()}


@pytest.mark.soak
@pytest.mark.parametrize("game", GAMES)
def test_no_answer_for_another_member_or_for_the_table_shows_a_secret(server, game):
    table = Onlooked(server, game, len(game) + server.database.startswith("postgresql"))
    for turn in range(1, 161):
        table.play(f"move-{turn}")
    player = next(member["id"] for member in table.gm.get("members")["items"] if member["role"] == "player")
    for who in (
        {"act_as": player},
        {"view_as": player},
        {"view_as": "table"},
        {"act_as": player, "view_as": table.gm.id},
    ):
        reader = Acting(table.gm, **who)
        table.read_every_route(reader)
        assert reader.verify().failure is None
        assert reader.get("log/audit").get("failure") is None
    for path in ("snapshot", "log", "rolls", "decisions", "dice-statistics"):
        assert Acting(table.gm, view_as=player).get(path) == table.clients[player].get(path)

    assert MARKER.encode() in table.gm.export()
    assert table.reshown > 15
    for secret in (MARKER, table.webhooks[0]["id"], *table.hidden):
        assert [(method, path, text) for method, path, text in table.told if secret in text] == [], secret
    assert table.gm.verify().complete
