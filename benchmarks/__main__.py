"""Runs the benchmarks named, or all of them: `scripts/bench throughput growth`. Or `scripts/bench against REF`."""

import os
import platform
import sys

from benchmarks import (
    against,
    budgets,
    evenings,
    feed,
    growth,
    neighbours,
    odds,
    reads,
    sheets,
    storage,
    streams,
    throughput,
    verifying,
)
from benchmarks.places import KINDS
from benchmarks.tables import DEFAULT_GAME, GAMES

_MODULES = throughput, reads, budgets, storage, streams, feed, neighbours, growth, verifying, evenings, odds, sheets
PARTS = {part.__name__.rpartition(".")[2]: part.main for part in _MODULES}
MACHINE = f"Python {platform.python_version()}, {os.cpu_count()} cores"


def compare(arguments: list[str]) -> None:
    kinds = {kind.lower(): kind for kind in KINDS}
    named = [name.lower() for name in arguments[1:]]
    games = [name for name in named if name in GAMES]
    if not arguments or len(games) > 1 or not set(named) <= {*kinds, *GAMES, "alone"}:
        options = f"[{' | '.join(kinds)}] [{' | '.join(GAMES)}] [alone]"
        sys.exit(f"Usage: scripts/bench against FOLDER_OR_GIT_REF {options}")
    print(MACHINE, flush=True)
    chosen = [kinds[name] for name in named if name in kinds] or KINDS
    against.main(
        arguments[0], chosen, games[0] if games else DEFAULT_GAME, 1 if "alone" in named else against.CAMPAIGNS
    )


def measure(names: list[str]) -> None:
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"Unknown: {', '.join(unknown)}. Known: {', '.join(PARTS)}, against.")
    print(MACHINE)
    for name in names or PARTS:
        print(f"\n{name}", flush=True)
        PARTS[name]()


if __name__ == "__main__":
    if sys.argv[1:2] == ["against"]:
        compare(sys.argv[2:])
    else:
        measure(sys.argv[1:])
