"""Notes what the rules read of a campaign. They are pure, so their answer stands for as long as that is unchanged."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import json

from app.engine.state.records import Part, Record, SealedPart, Source

# A method of `Source`, and its argument.
Read = tuple[str, str]
# What any entry changes.
_LOG: Read = ("past", "")


class Noting:
    """A `Source`, for one state of a campaign."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._digests: dict[Read, bytes] = {_LOG: b""}
        self.reads: set[Read] = set()

    def get(self, key: str) -> Record | None:
        record = self._source.get(key)
        # Whether a finished roll is still in reach goes by the length of the log.
        self.reads.add(_LOG if record and record.kind == "roll" and not record.live else ("get", key))
        return record

    def live(self, kind: str) -> Iterable[Record]:
        self.reads.add(("live", kind))
        return self._source.live(kind)

    def count(self, kind: str) -> int:
        self.reads.add(("count", kind))
        return self._source.count(kind)

    def watching(self, character: str) -> Iterable[Record]:
        self.reads.add(("watching", character))
        return self._source.watching(character)

    def past(self) -> Iterable[Sequence[Part]]:
        self.reads.add(_LOG)
        return self._source.past()

    def sealed(self, seq: int) -> Sequence[SealedPart]:
        self.reads.add(_LOG)
        return self._source.sealed(seq)

    def still_gives(self, read: Read, digest: bytes) -> bool:
        return read != _LOG and self.digest(read) == digest

    def digest(self, read: Read) -> bytes:
        """Of what it gives now. A version would not do, since a restore or an import can bring one back."""
        if read not in self._digests:
            method, argument = read
            found = getattr(self._source, method)(argument)
            if method != "count":
                records = filter(None, [found] if method == "get" else found)
                found = [(record.key, record.full, record.shown, record.audience, record.live) for record in records]
            self._digests[read] = digest_of(found)
        return self._digests[read]


def digest_of(value: Any) -> bytes:
    return hashlib.sha256(json.encode(value)).digest()
