"""Request rates: by member, and by address where there is no good token. Each worker counts alone."""

import ipaddress
import math
import re
import time
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, NamedTuple

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.engine.model.refusals import TooMany
from app.http import headers
from app.http.problems import refusal_response
from app.http.root_path import route_path
from app.services.tokens import is_service_key

MAX_TRACKED = 50_000
# An address without a token gets this share of a member's rate.
OPEN_SHARE = 10
# And this share in wrong invite codes.
CODE_SHARE = 100
# Each this many bytes that a request sends, has the rules handle or is answered with count as one request more.
WORK_BYTES = 8 * 1024
# A read holds no writer and stores nothing, and a client may poll a large campaign's snapshot.
READ_BYTES = 16 * WORK_BYTES
_METER = "rollbook.meter"
_IN_CAMPAIGN = re.compile("/v1/campaigns/(?!import$)([^/]+)")
# Probes, and the table page's files: a table behind one address loads them all at once.
_UNCOUNTED = re.compile(r"/(healthz|readyz|page(/[\w.-]+){1,2})?")


class Buckets:
    """A minute's worth may come at once, and it comes back steadily."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._size, self._clock = per_minute, clock
        self._levels: OrderedDict[object, tuple[float, float]] = OrderedDict()

    def wait_for(self, key: object) -> int:
        """Whole seconds until there is one to take."""
        return math.ceil(max(0, 1 - self._level(key)) * 60 / self._size)

    def take(self, key: object, count: int = 1) -> None:
        """Work is known only once it is done, so it can leave a debt, of at most a minute's worth."""
        _remember(self._levels, key, (max(-self._size, self._level(key) - count), self._clock()))

    def is_in_debt(self, key: object) -> bool:
        return self._level(key) < 0

    def refusal(self, whom: str, seconds: int) -> TooMany:
        limit = f"The limit is {self._size:,} a minute, and each {WORK_BYTES // 1024} KiB of work counts as one more."
        return TooMany(f"Too many requests from this {whom}. {limit}", max(1, seconds))

    def _level(self, key: object) -> float:
        level, then = self._levels.get(key, (self._size, math.inf))
        return min(self._size, level + max(0, self._clock() - then) * self._size / 60)


def _remember(recent: OrderedDict[Any, Any], key: object, value: object) -> None:
    recent[key] = value
    recent.move_to_end(key)
    if len(recent) > MAX_TRACKED:
        recent.popitem(last=False)


class Meter:
    """What is learnt of one request while it runs. The thread that runs it calls its methods."""

    def __init__(self, members: Buckets) -> None:
        self._members = members
        self.holder: tuple[str, str] | None = None
        # Whom the token counts against while it is not known for which member it is sent.
        self.sender: tuple[str, str] | None = None
        self.work = 0

    def note_sender(self, campaign: str, sender: str) -> None:
        self.sender = campaign, sender

    def admit(self, campaign: str, member: str) -> None:
        self.holder = campaign, member
        # A burst is let in before any of it has been weighed, so the rest of it is stopped here.
        if self._members.is_in_debt(self.holder):
            raise self._members.refusal("member", self._members.wait_for(self.holder))

    def add_work(self, size: int) -> None:
        self.work += size


def meter_of(scope: Scope) -> Meter | None:
    return scope.get(_METER)


def _content_length(message: Message) -> int:
    return int(dict(message["headers"]).get(b"content-length", 0))


class _Claim(NamedTuple):
    """Who a request says that it is for. Hashes, since a made-up token can be as long as a header."""

    token: int
    # With the campaign and `Act-As`, where those tell one member from another.
    exact: int


def _claim_of(scope: Scope) -> _Claim | None:
    token, within = headers.bearer(scope), _IN_CAMPAIGN.search(scope["path"])
    if not (within or is_service_key(token) or route_path(scope) == "/v1/me"):
        return None
    act_as = headers.by_name(scope).get("act-as", (None,))[0]
    is_shared = act_as is not None or is_service_key(token)
    return _Claim(hash(token), hash((token, within and within[1], act_as) if is_shared else token))


class RateLimit:
    """An address has three buckets, so that neither a stale token nor an open route locks out a real player.

    A service has a member's rate for each member of each campaign, and one more for all else that it asks.
    """

    def __init__(self, app: ASGIApp, per_minute: int) -> None:
        self._app = app
        self._members = Buckets(per_minute)
        self._addresses = Buckets(max(1, per_minute // OPEN_SHARE))
        self._wrong_codes = Buckets(max(1, per_minute // CODE_SHARE))
        # Whose each claim was when last sent, or None if it was refused.
        self._holders: OrderedDict[int, object] = OrderedDict()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _UNCOUNTED.fullmatch(route_path(scope)):
            await self._app(scope, receive, send)
            return
        joiner = network_of(scope) if route_path(scope) == "/v1/join" else None
        if joiner is not None and (seconds := self._wrong_codes.wait_for(joiner)):
            await refusal_response(TooMany("Too many wrong codes from this address.", seconds))(scope, receive, send)
            return
        claim = _claim_of(scope)
        buckets, key = self._bucket_of(scope, claim)
        if seconds := buckets.wait_for(key):
            refusal = buckets.refusal("member" if buckets is self._members else "address", seconds)
            await refusal_response(refusal)(scope, receive, send)
            return
        buckets.take(key)
        meter = scope[_METER] = Meter(self._members)

        async def weighed() -> Message:
            message = await receive()
            meter.work += len(message.get("body", b""))
            return message

        async def noted(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._charge_for_work(meter, message, buckets, key, is_read=scope["method"] in ("GET", "HEAD"))
                if claim:
                    self._learn(claim, meter, message["status"], buckets, key)
                if joiner is not None and message["status"] == 404:
                    self._wrong_codes.take(joiner)
            await send(message)

        await self._app(scope, weighed, noted)

    def _learn(self, claim: _Claim, meter: Meter, status: int, buckets: Buckets, key: object) -> None:
        holder = meter.holder
        if holder or status == 401:
            _remember(self._holders, claim.token, meter.sender or holder)
            _remember(self._holders, claim.exact, holder)
        elif buckets is self._members and status < 500 and claim.exact == claim.token:
            # It never got as far as being checked, and may have been replaced since it last was.
            self._holders.pop(claim.token, None)
        if holder and holder != key and not self._members.wait_for(holder):
            # Only now is it known to be real. Otherwise each guess would get a bucket of its own.
            buckets.take(key, -1)
            self._members.take(holder)

    def _charge_for_work(self, meter: Meter, answer: Message, buckets: Buckets, key: object, *, is_read: bool) -> None:
        """An address pays only for what is refused, so that moving a campaign here does not lock it out."""
        if meter.holder:
            if extra := (meter.work + _content_length(answer)) // (READ_BYTES if is_read else WORK_BYTES):
                self._members.take(meter.holder, extra)
        elif answer["status"] >= 400:
            buckets.take(key, meter.work // WORK_BYTES)

    def _bucket_of(self, scope: Scope, claim: _Claim | None) -> tuple[Buckets, object]:
        if claim is None:
            return self._addresses, ("open", network_of(scope))
        if holder := self._holders.get(claim.exact) or self._holders.get(claim.token):
            return self._members, holder
        return self._addresses, ("refused" if claim.token in self._holders else "new", network_of(scope))


def network_of(scope: Scope) -> str:
    """Behind a trusted proxy, the server has already put the client's own address here."""
    host: str = (scope.get("client") or ("",))[0]
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host
    if isinstance(address, ipaddress.IPv4Address):
        return host
    # One subscriber has a whole /64.
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
