from functools import partial
from typing import Annotated, Any, Self

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field, model_validator

from app.audit.checkpoint import Checkpoint
from app.audit.report import AuditReport
from app.engine.facts.phrases import say
from app.engine.model import views
from app.engine.model.fields import Id, Line, Name, compact, invalid
from app.http import headers
from app.http.dependencies import CallerDep
from app.http.event_stream import EventStream, until_disconnect
from app.http.responses import answer, download, downloads, json_response
from app.http.routing import campaign_router
from app.routers import paging
from app.services import log

JSON_LINES = "application/x-ndjson"


class Change(views.View):
    """With no `before` it creates, and with no `after` it removes. A list is replaced whole."""

    entity: str
    """Such as `character:ID`, or `table`."""
    path: str
    """A JSON Pointer into the entity."""
    before: Any = None
    after: Any = None


class LogEntry(views.View):
    seq: int
    hash: str
    prev: str
    """The hash of the entry before. If you hold another, history has changed: take a new snapshot."""
    at: views.Time
    type: str
    """A command's name, or `hidden` when the caller may not know it."""
    summary: str
    events: list[views.Event] | None = None
    """What it caused, in order. An entry of release 0.1.0 has none."""
    by: str | None = None
    via: str | None = None
    """The GM who sent it for `by`, with `Act-As`. For a service, that is its seat as GM."""
    command: dict[str, Any] | None = None
    rules_version: int | None = None
    follows: list[str] | None = None
    """The earlier rolls whose decisions it answers."""
    reveals: list[int] | None = None
    """The entries of which it discloses a part. The export has the parts."""
    undoes: list[int] | None = None
    """The entries that this one takes back."""
    discloses: views.Disclosure | None = None
    """What it opens. To get that, download the export again from the start."""
    commitment: str | None = None
    """The caller's next pending commitment, if this entry replaced it."""
    resync: bool | None = None
    """The caller's role has changed, or the campaign's own fields have. Take a new snapshot."""
    calls_on: list[str]
    """Those to whom it newly gives a decision or a turn: members' ids, or `gm`. A player is called when their turn
    really comes, which can be after the encounter has shown it."""
    rolls: list[views.Roll]
    changes: list[Change]
    """To the caller's snapshot."""


class Since(paging.Query):
    after: int = Field(default=0, ge=0, le=2**53)
    """The last `seq` that you have."""


class LogQuery(Since, paging.Limited):
    wait: int = Field(default=0, ge=0, le=60)
    """If there is nothing after `after`, wait this many seconds for an entry that fits the filters."""
    before: int | None = Field(default=None, ge=1, le=2**53)
    """Only entries with a lower `seq`."""
    order: log.Order = log.Order.ASC
    """With `desc`, send `next` as `before`."""
    type: Annotated[list[Line], Field(max_length=100)] | None = None
    """Any of these, from the game's `entry_types`. Repeat it, or put commas between them."""
    character: Id | None = None
    """Entries that name this character in a roll, an event, a decision or the command, or that change it."""
    calls_on: Id | None = None
    """A member's id, `gm` or `any`. A GM's id also finds `gm`."""
    q: Name | None = None
    """Words that the `summary` must all hold, in the reader's language. Case and accents do not count."""

    @model_validator(mode="after")
    def _check_wait(self) -> Self:
        if self.wait and (self.before or self.order is log.Order.DESC):
            raise invalid(
                "wait",
                "It waits for new entries, so it takes neither `before` nor `order=desc`",
                say("value_not_taken"),
            )
        return self

    def wanted(self) -> log.Wanted:
        filters = self.type or (), self.character, self.calls_on, self.q
        return log.Wanted(self.after, self.limit, self.before, self.order, *filters)


_THROUGH = Field(default=None, description="With a filter, oldest first: the last entry looked at. Ask on from there.")


router = campaign_router("log", "/log")


@router.get("", response_model=paging.page_of(LogEntry, through=(int | None, _THROUGH)))
async def read_log(request: Request, caller: CallerDep, query: Annotated[LogQuery, Query()]) -> Response:
    """Every entry, oldest first and with no gaps, as the caller may read it.

    A filter looks at no more than 1,000 entries for each request, so a page may be empty and still have a `next`.
    """
    hung_up = partial(until_disconnect, request.receive)
    page = await caller.rollbook.feeds.poll(caller.ticket, query.wanted(), query.wait, hung_up)
    return json_response(page, 200, caller.content_language)


@router.get(
    "/stream",
    response_class=StreamingResponse,
    responses={200: {"content": {EventStream.media_type: {"schema": {"type": "string"}}}}},
    openapi_extra={"parameters": [headers.LAST_EVENT_ID]},
)
async def stream_log(request: Request, caller: CallerDep, query: Annotated[Since, Query()]) -> Response:
    """Server-sent events: each `data` is a `LogEntry`, and each `id` its `seq`. When it ends, connect again."""
    last = headers.last_event_id(request)
    feed = await caller.rollbook.feeds.follow(caller.ticket, query.after if last is None else last)
    return EventStream(feed, caller.languages.chosen)


@router.get("/export", **downloads(JSON_LINES))
async def export_log(caller: CallerDep, query: Annotated[Since, Query()]) -> Response:
    """The exact bytes, for `rollbook verify`: an entry a line, then a signed checkpoint."""
    return download(
        await caller.rollbook.export(caller.ticket, query.after), JSON_LINES, f"{caller.ticket.campaign}.jsonl"
    )


@router.get("/checkpoint", response_model=Checkpoint)
async def get_checkpoint(caller: CallerDep) -> Response:
    """The head of the log, signed. Save it, and a later rewrite of history shows."""
    signer = caller.rollbook.signer
    return await answer(caller, lambda visit: log.checkpoint(signer(visit.connection), visit.head))


@router.get("/audit", response_model=AuditReport)
async def audit_log(caller: CallerDep) -> Response:
    """The server's own check of chain, dice, state and rules, in the caller's view."""
    report = await caller.rollbook.audit(caller.ticket)
    return json_response(compact(report.doc()), 200, {})
