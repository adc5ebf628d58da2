"""Finds a request's route by the end of its path.

FastAPI tries the routes one by one, and each game adds about 50. docs/performance.md has what the index saves.
It only chooses the route. FastAPI handles the request, with all that `include_router` was given.
It also gives HEAD to the route for GET, as HTTP requires and FastAPI does not.
"""

from collections import defaultdict
from functools import cached_property
from typing import Any

from fastapi import FastAPI, HTTPException
from fastapi.routing import APIRoute, RouteContext, iter_route_contexts
from starlette.routing import BaseRoute, Match, NoMatchFound
from starlette.types import Message, Receive, Scope, Send

from app.http.root_path import route_path

_PARAMETER = "{}"
_CHOSEN, _ALLOWED = "rollbook.route", "rollbook.allowed_methods"


class RouteIndex(BaseRoute):
    """Goes first among an app's routes. A request that it finds nothing for goes on to them as usual."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app

    @cached_property
    def _by_ending(self) -> dict[tuple[str, str], list[tuple[str, RouteContext]]]:
        """Built for the first request, by when every router has been included. Each has its path's fixed tail."""
        found = defaultdict(list)
        for route in iter_route_contexts(self._app.routes):
            if route.path and isinstance(route.original_route, APIRoute):
                before, last = (_PARAMETER if "{" in segment else segment for segment in route.path.split("/")[-2:])
                found[before, last].append((route.path.rpartition("}")[2], route))
        return dict(found)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        if scope["type"] != "http":
            return Match.NONE, {}
        before, last = ["", *route_path(scope).rsplit("/", 2)][-2:]
        as_get = {**scope, "method": "GET"} if scope["method"] == "HEAD" else None
        allowed: set[str] = set()
        # As in OpenAPI, a fixed path comes before a template: `/rolls/preview` is not a `/rolls/{roll_id}`.
        for ending in ((before, last), (_PARAMETER, last), (before, _PARAMETER), (_PARAMETER, _PARAMETER)):
            for tail, route in self._by_ending.get(ending, ()):
                # Games name their routes alike, and this passes over another game's at less cost than `matches`.
                if not scope["path"].endswith(tail):
                    continue
                match, found = route.matches(as_get if as_get and "GET" in (route.methods or ()) else scope)
                if match is Match.FULL:
                    return match, {**found, "route": route.original_route, _CHOSEN: route}
                if match is Match.PARTIAL:
                    allowed |= route.methods or set()
            if allowed:
                # FastAPI's own 405 would name only the methods of the first route that has this path.
                return Match.FULL, {_ALLOWED: allowed | {"HEAD"} if "GET" in allowed else allowed}
        return Match.NONE, {}

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if allowed := scope.get(_ALLOWED):
            raise HTTPException(405, headers={"Allow": ", ".join(sorted(allowed))})
        await scope[_CHOSEN].app(scope, receive, _headers_only(send) if scope["method"] == "HEAD" else send)

    def url_path_for(self, name: str, /, **path_params: Any) -> Any:
        raise NoMatchFound(name, path_params)


def _headers_only(send: Send) -> Send:
    """Ends the answer with its headers. A stream or a download then stops, as it does for a client that has left."""

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            await send(message)
            await send({"type": "http.response.body"})

    return sending
