"""Every error as an RFC 9457 problem."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.db.database import Unavailable
from app.db.writers import Overloaded
from app.engine.model.refusals import Fault, Refusal, TooMany
from app.engine.model.views import View
from app.engine.secrecy.onlookers import as_told
from app.http.headers import languages
from app.text.translator import Wording

MEDIA_TYPE = "application/problem+json"

logger = logging.getLogger("rollbook")


class FieldError(View):
    field: str
    """A path into the body, such as `gear.0.nd`, or the name of a header or query parameter."""
    message: str
    """For programmers."""
    text: str | None = None
    """In a 422: for people, in the request's language. It reads well beside the field, and does not name it."""


class Problem(View):
    type: str
    title: str
    status: int
    code: str
    """Stable: branch on this."""
    detail: str
    """For people."""
    errors: list[FieldError]
    entries: list[int] | None = None
    """With `changed_since` from an undo: the entries that `cascade` would also take back. If `undoes` was sent, only
    those that it lacked, which may be none."""
    known: list[str] | None = None
    """With `unknown_name`: the names or ids that the field takes."""
    position: int | None = None
    """When dice notation is refused: the character at fault, counting from 1."""
    suggestions: list[str] | None = None
    """When dice notation is refused: what may have been meant. Each can be rolled."""
    dialects: list[str] | None = None
    """When dice notation is refused: the dialects that would read it as it is."""


class TooLarge(Refusal):
    """The body is over the size limit."""

    status = 413
    code = "body_too_large"


class NotJson(Refusal):
    """The body was not sent as `application/json`."""

    status = 415
    code = "unsupported_media_type"


class NoTemporarySpace(Exception):
    """An upload could not be written to a temporary file. The message says why."""


def documented(*refusals: type[Refusal]) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that can answer with these."""
    described = {refusal.status: refusal.__doc__ for refusal in refusals} | {TooMany.status: TooMany.__doc__}
    described[503] = "The server is overloaded, or its database unavailable. Repeat the request, with the same key."
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": text, "content": content} for status, text in sorted(described.items())}


def title_of(status: int) -> str:
    """As RFC 9110 has it. Python took these two names only in 3.13."""
    return {413: "Content Too Large", 422: "Unprocessable Content"}.get(status) or HTTPStatus(status).phrase


def problem(
    status: int,
    code: str,
    detail: str,
    faults: Sequence[Fault] = (),
    headers: Mapping[str, str] | None = None,
    texts: Sequence[str] = (),
    **more: Any,
) -> Response:
    errors = [fault._asdict() for fault in faults]
    for error, text in zip(errors, texts, strict=False):
        error["text"] = text
    body = {"type": "about:blank", "title": title_of(status), "status": status, "code": code}
    # As ASCII, so that nothing a client sent can fail to encode.
    return Response(json.dumps(body | {"detail": detail, "errors": errors} | more), status, headers, MEDIA_TYPE)


def refusal_response(refusal: Refusal) -> Response:
    headers = {"Content-Language": refusal.language} | ({"WWW-Authenticate": "Bearer"} if refusal.status == 401 else {})
    if isinstance(refusal, TooMany):
        headers["Retry-After"] = str(refusal.retry_after)
    return problem(
        refusal.status, refusal.code, refusal.detail, refusal.faults, headers, refusal.texts, **refusal.extras
    )


def internal_error() -> Response:
    return problem(500, "internal_error", "The server failed. The game is as it was.")


def _wording_of_route(request: Request) -> Wording | None:
    """A body is refused before any rule runs, and its fields have their labels in the game's catalog."""
    steps = getattr(request.scope.get("route"), "path", "").split("/")
    games = request.app.state.rollbook.games
    return next((games[step].wording for step in steps[4:5] if step in games), None)


def install(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(request: Request, refusal: Refusal) -> Response:
        refusal.languages, refusal.wording = languages(request), refusal.wording or _wording_of_route(request)
        return refusal_response(as_told(refusal))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        code = HTTPStatus(error.status_code).name.lower()
        detail = "There is no such route. /docs lists them." if error.status_code == 404 else str(error.detail)
        return problem(error.status_code, code, detail, headers=error.headers)

    @app.exception_handler(ClientDisconnect)
    async def cut_off(_: Request, error: ClientDisconnect) -> Response:
        return problem(400, "body_cut_short", "The connection closed before the body had arrived.")

    @app.exception_handler(Unavailable)
    async def unavailable(_: Request, error: Unavailable) -> Response:
        logger.error("The database is unavailable: %s", error)
        detail = "The database is unavailable. Repeat the request, with the same idempotency key."
        return problem(503, "database_unavailable", detail, headers={"Retry-After": "1"})

    @app.exception_handler(NoTemporarySpace)
    async def no_space(_: Request, error: NoTemporarySpace) -> Response:
        logger.error("An upload could not be kept in the temporary folder, which TMPDIR names: %s", error)
        detail = "The server has no temporary space for this file. Nothing was done: tell its operator."
        return problem(503, "no_temporary_space", detail, headers={"Retry-After": "60"})

    @app.exception_handler(Overloaded)
    async def overloaded(_: Request, error: Overloaded) -> Response:
        detail = f"The server has too much waiting. Nothing was done: repeat the request. {error}".strip()
        return problem(503, "overloaded", detail, headers={"Retry-After": "1"})
