"""Records the current version: its OpenAPI document, its command line, and a played campaign of each game."""

import gzip
import json
import sys
import tempfile
from importlib.metadata import version
from itertools import count
from pathlib import Path

from app.text.catalog import catalog_in
from tests.releases import FOLDER, command_line
from tests.support.random_games import GAMES
from tests.support.random_table import RandomTable
from tests.support.server import ROOT, Server, rollbook

MOVES, PATIENCE = 150, 100


def leave_a_die_to_throw(gm):
    """For a game whose own rolls seldom wait. A real die that explodes waits for its next face."""
    if fighting := [character for character in gm.get("snapshot")["characters"] if character.get("encounter")]:
        gm.post("rolls", actor=fighting[0]["id"], notation="1d6!", dice={"dice": [6]})


def record(server, game, files):
    """Plays on until a roll is open in an encounter, since that is the hardest state to carry forward."""
    table, answered = RandomTable(server, game, seed=1), {}
    table.gm.post("webhooks", url="https://example.invalid/hook")
    for move in count():
        client, request, response = table.play(f"move-{move}")
        if response.is_success:
            answer = {name: value for name, value in response.json().items() if name != "token"}
            answered[request["path"].split("/")[-1].partition("_")[0]] = [client.id, request, answer]
        if move >= MOVES + PATIENCE:
            leave_a_die_to_throw(table.gm)
        snapshot = table.gm.get("snapshot")
        if move >= MOVES and any("encounter" in roll for roll in snapshot["rolls"]):
            break
    player = next(member["id"] for member in snapshot["members"] if member["role"] == "player")
    files[f"{game}.jsonl"], files[f"{game}-player.jsonl"] = table.gm.export(), table.clients[player].export()
    paths = ["snapshot", "log?limit=1000", "rolls?limit=1000", "webhooks"]
    paths += [f"G/characters/{character['id']}" for character in snapshot["characters"]]
    readers = (table.gm, table.clients[player])
    responses = [(reader.id, path, table.ask(reader, "GET", path)) for reader in readers for path in paths]
    return {
        "id": table.gm.campaign,
        "gm": table.gm.id,
        "tokens": {id: client.token for id, client in table.clients.items()},
        "reads": [[id, path, response.json()] for id, path, response in responses if response.is_success],
        "answered": list(answered.values()),
    }


def record_wording():
    for package in ("app", *(rules.text for rules in GAMES.values())):
        catalog, path = catalog_in(package), Path(ROOT, *package.split("."), "text/released.json")
        released = json.loads(path.read_bytes()) if path.exists() else {}
        path.write_text(json.dumps(released | {catalog.version: " ".join(catalog.fingerprints)}, indent=2) + "\n")


def main():
    folder = FOLDER / version("rollbook")
    if folder.exists():
        sys.exit(f"{folder.name} is recorded already. Raise the version first.")
    files = {"openapi.json": (ROOT / "openapi/openapi.json").read_bytes()}
    with tempfile.TemporaryDirectory() as scratch:
        database, backup = Path(scratch, "rollbook.db"), Path(scratch, "backup.db")
        with Server(database) as server:
            campaigns = {game: record(server, game, files) for game in GAMES}
            played = {"signing_key": server.http.get("/v1/signing-key").json()["public_key"], "campaigns": campaigns}
        rollbook("backup", backup, "--database", database).check_returncode()
        files |= {"rollbook.db": backup.read_bytes(), "played.json": json.dumps(played).encode()}
    folder.mkdir()
    record_wording()
    (folder / "command-line.txt").write_text("".join(f"{line}\n" for line in sorted(command_line())))
    for name, content in files.items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


main()
