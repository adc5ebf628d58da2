"""Reads that answer 304 to a client which holds the current answer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import Request, Response

from app.engine.model.fields import Doc, compact
from app.http import headers
from app.http.dependencies import Caller
from app.http.responses import answer, json_response
from app.services import reading, tags
from app.services.access import Visit

_TAG = {"ETag": {"description": "Send it back as `If-None-Match`.", "schema": {"type": "string"}}}
RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"headers": _TAG},
    304: {"description": "The answer that you hold is current.", "headers": _TAG},
}
PARAMETERS = {"parameters": [headers.IF_NONE_MATCH]}
# The options of such a route.
CONDITIONAL: dict[str, Any] = {"responses": RESPONSES, "openapi_extra": PARAMETERS}

_VARY = {"Vary": "Authorization, Accept-Language, Act-As, View-As"}


async def answer_if_changed(request: Request, caller: Caller, read: Callable[[Visit], Doc]) -> Response:
    """For what follows from the campaign's entities, and so is the same until its next entry."""
    cache = caller.rollbook.read_cache

    def tag_of(visit: Visit) -> str:
        return cache.answer(visit, "ETag", tags.of_campaign).decode()

    return await _unless_held(request, caller, tag_of, _cached(request, caller, read))


async def cached_answer(request: Request, caller: Caller, read: Callable[[Visit], Doc]) -> Response:
    """The same, with no tag."""
    body = await caller.rollbook.read(caller.ticket, _cached(request, caller, read))
    return json_response(body, 200, caller.content_language)


async def entity_if_changed(
    request: Request, caller: Caller, kind: str, id: str, read: Callable[[Visit], Doc] | None = None
) -> Response:
    """Release 0.1.0 promised that the `ETag` is the version, so only a client that sends `If-None-Match` gets more."""
    read = read or partial(reading.one, kind=kind, id=id)
    if "If-None-Match" not in request.headers:
        return await answer(caller, read)
    tag_of = partial(tags.of_entity, kind=kind, id=id)
    return await _unless_held(request, caller, tag_of, lambda visit: compact(read(visit)).encode())


def _cached(request: Request, caller: Caller, read: Callable[[Visit], Doc]) -> Callable[[Visit], bytes]:
    question = f"{request.scope['path']}?{request.scope['query_string'].decode('latin-1')}"
    return lambda visit: caller.rollbook.read_cache.answer(visit, question, lambda visit: compact(read(visit)))


async def _unless_held(
    request: Request, caller: Caller, tag_of: Callable[[Visit], str], body_of: Callable[[Visit], bytes]
) -> Response:
    held = headers.if_none_match(request)

    def tag_and_body(visit: Visit) -> tuple[str, bytes | None]:
        tag = tag_of(visit)
        return tag, None if held & {tag, "*"} else body_of(visit)

    tag, body = await caller.rollbook.read(caller.ticket, tag_and_body)
    described = _etag(tag) | _VARY | caller.content_language
    if body is None:
        return Response(None, 304, described | {"Cache-Control": "no-store"})
    return json_response(body, 200, described)


class Fixed:
    """An answer that is the same for everyone who reads that language, for as long as the server runs."""

    def __init__(self, doc: Doc, language: str) -> None:
        self._body, self._language = compact(doc), language
        self._tag = tags.digest(language + self._body)

    def answer(self, request: Request) -> Response:
        described = _etag(self._tag) | {"Cache-Control": "no-cache"}
        described |= {"Content-Language": self._language, "Vary": "Accept-Language"}
        if headers.if_none_match(request) & {self._tag, "*"}:
            return Response(None, 304, described)
        return Response(self._body, 200, described, "application/json")


def _etag(tag: str) -> dict[str, str]:
    # Weak, since the answer may or may not be compressed.
    return {"ETag": f'W/"{tag}"'}
