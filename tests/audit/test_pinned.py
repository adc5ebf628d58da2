"""How much of each stored log an audit checks. These counts may rise, and never fall."""

import gzip
import io
import json
from pathlib import Path

import pytest

from app.audit.auditor import Auditor
from app.audit.export import numbered_lines
from tests.support.random_games import GAMES
from tests.third_game import duel

TESTS = Path(__file__).parents[1]
EVERY_GAME = {**GAMES, "duel": duel.RULESET}

# `rules.passed` for the GM, and for the first player.
PINNED = {
    "audit/golden/duel-v1.jsonl.gz": {"gm": 90, "player": 33},
    "audit/golden/freeform-v2.jsonl.gz": {"gm": 712, "player": 398},
    "audit/golden/sol-fracta-v1.jsonl.gz": {"gm": 703, "player": 297},
    "audit/golden/sol-fracta-v3.jsonl.gz": {"gm": 971, "player": 674},
    "audit/golden/sol-fracta-v4.jsonl.gz": {"gm": 882, "player": 586},
    "audit/golden/surge-d20-v1.jsonl.gz": {"gm": 991, "player": 327},
    "audit/golden/surge-d20-v3.jsonl.gz": {"gm": 748, "player": 501},
    "releases/0.1.0/sol-fracta.jsonl.gz": {"gm": 118, "player": 58},
    "releases/0.1.0/surge-d20.jsonl.gz": {"gm": 128, "player": 60},
    "releases/0.1.0/sol-fracta-player.jsonl.gz": {"player": 58},
    "releases/0.1.0/surge-d20-player.jsonl.gz": {"player": 60},
    "releases/0.2.0/freeform.jsonl.gz": {"gm": 192, "player": 108},
    "releases/0.2.0/sol-fracta.jsonl.gz": {"gm": 152, "player": 102},
    "releases/0.2.0/surge-d20.jsonl.gz": {"gm": 195, "player": 83},
    "releases/0.2.0/freeform-player.jsonl.gz": {"player": 108},
    "releases/0.2.0/sol-fracta-player.jsonl.gz": {"player": 102},
    "releases/0.2.0/surge-d20-player.jsonl.gz": {"player": 83},
}
CASES = [(name, reader) for name, counts in PINNED.items() for reader in counts]


def as_the_first_player(export):
    lines = [json.loads(line) for line in export.splitlines()]
    listed = [json.loads(line["header"])["parts"] for line in lines[:-1]]
    player = min({part["audience"] for parts in listed for part in parts} - {"gm", "table"})
    for line, parts in zip(lines, listed, strict=False):
        line["parts"] = [part for part in line["parts"] if parts[part["index"]]["audience"] in ("table", player)]
    return "\n".join(map(json.dumps, lines)).encode()


def audit(name, reader, games=EVERY_GAME):
    export = gzip.decompress((TESTS / name).read_bytes())
    return Auditor(games).run(numbered_lines(io.BytesIO(export if reader == "gm" else as_the_first_player(export))))


def test_every_stored_log_is_pinned():
    assert {path.relative_to(TESTS).as_posix() for path in TESTS.rglob("*.jsonl.gz")} == PINNED.keys()


@pytest.mark.parametrize(("name", "reader"), CASES)
def test_a_stored_log_stays_as_checked_as_it_was(name, reader):
    report = audit(name, reader)
    assert report.sound, report.failure
    assert report.rules.passed >= PINNED[name][reader]
    if reader == "gm":
        assert report.rules.unchecked == 0
