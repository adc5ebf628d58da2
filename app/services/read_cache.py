"""JSON that a reader has been sent, kept for the next time that they ask.

Nothing here is ever invalidated. It is looked up only after the token has been checked, by a hash of what the
same transaction has read from the database, so a write by any worker, a restore or an import leaves it unused.
"""

import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, NamedTuple, TypeVar

from app.engine.play.availability import Verdicts
from app.services.access import Visit

T = TypeVar("T")

# About what a key and its place in the cache take.
_OVERHEAD = 800
# The same, of one command's verdict, and of a note that something was read for it.
_VERDICT, _READ = 150, 600
# So that one large answer does not push out every other table's.
_LARGEST_SHARE = 8


class Recent(Generic[T]):
    """Drops what was used longest ago, once it holds more than `capacity` bytes. Any thread may use it."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.size = capacity, 0
        self._lock = threading.Lock()
        self._held: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if (held := self._held.get(key)) is None:
                return None
            self._held.move_to_end(key)
            return held[0]

    def put(self, key: Hashable, value: T, size: int) -> None:
        size += _OVERHEAD
        with self._lock:
            if replaced := self._held.pop(key, None):
                self.size -= replaced[1]
            if size <= self.capacity // _LARGEST_SHARE:
                self._held[key] = value, size
                self.size += size
            while self.size > self.capacity:
                self.size -= self._held.popitem(last=False)[1][1]


class ShownEntry(NamedTuple):
    json: bytes
    # The room that it takes on a page.
    size: int


class _Answer(NamedTuple):
    # Of the log's head. A `seq` would not do, since a restore or an import can bring one back with another history.
    hash: str
    json: bytes


class ReadCache:
    """Answers and entries have their own shares, since one walk through a long log would push out every answer."""

    def __init__(self, capacity: int) -> None:
        self._answers: Recent[_Answer | Verdicts] = Recent(capacity // 3)
        self._entries: Recent[ShownEntry] = Recent(capacity - capacity // 3)

    def answer(self, visit: Visit, question: str, make: Callable[[Visit], str]) -> bytes:
        """`make` may read entities, entries and commitments. It must not read tokens, invites or webhooks."""
        key = _key(visit, _Answer, question)
        found = self._answers.get(key)
        if not isinstance(found, _Answer) or found.hash != visit.head.hash:
            found = _Answer(visit.head.hash, make(visit).encode())
            self._answers.put(key, found, len(found.json) + len(question))
        return found.json

    def verdicts(self, visit: Visit, character: str, update: Callable[[Verdicts | None], Verdicts]) -> Verdicts:
        """`update` is given the last ones, from whichever state of the campaign, and checks them itself."""
        key = _key(visit, Verdicts, character)
        found = self._answers.get(key)
        made = update(found if isinstance(found, Verdicts) else None)
        reasons = sum([sys.getsizeof(why_not[1]) for why_not in made.why_not if why_not])
        self._answers.put(key, made, reasons + _VERDICT * len(made.why_not) + _READ * len(made.reads))
        return made

    def entry(self, visit: Visit, hash: str) -> ShownEntry | None:
        return self._entries.get((hash, visit.viewer, visit.translator.language))

    def keep_entry(self, visit: Visit, hash: str, shown: ShownEntry) -> None:
        self._entries.put((hash, visit.viewer, visit.translator.language), shown, len(shown.json))


def _key(visit: Visit, kind: type, name: str) -> Hashable:
    return visit.head.id, visit.caller, visit.viewer, visit.translator.language, kind, name
