"""Puts the service together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, nullcontext
from functools import cache
from importlib.metadata import version

from fastapi import FastAPI

from app.games import load_games
from app.http import middleware, openapi, problems
from app.http.route_index import RouteIndex
from app.http.shutdown import before_shutdown
from app.routers import NEUTRAL, campaigns
from app.routers.game_routes import game_router
from app.routers.webhooks import webhook_router
from app.services.rollbook import Rollbook
from app.services.webhooks.dispatcher import dispatching
from app.services.webhooks.sending import Network
from app.settings import Settings

DESCRIPTION = """\
Runs tabletop role-playing games for other software.

1. `POST /v1/campaigns` answers with the GM's token. Enter it under **Authorize**.
2. Create characters and roll under the campaign's game.
3. When a receipt lists `decisions`, answer one with an option's `id`.

Absent values are left out, never null. Errors are RFC 9457 problems with a stable `code`.
Send `Accept-Language: fr` to read a game in French.

On any route of a campaign, a GM or a service may send `Act-As: MEMBER_ID` to have that member's rights and view, and
`View-As: MEMBER_ID` or `View-As: table` to be answered with only what that viewer sees.
"""


def create_app(settings: Settings | None = None) -> FastAPI:
    """The database is opened, and migrated, when the app starts."""
    settings = settings or Settings()
    app = app_with_routes(tuple(settings.extra_games), settings.webhook_allow_private)
    app.state.settings = settings
    middleware.install(app, settings)
    return app


def app_with_routes(extra_games: tuple[str, ...], allow_private_webhooks: bool) -> FastAPI:
    """The slow part of `create_app`, which no other setting changes, so that it can be built before a fork."""
    rulesets = load_games(extra_games)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        settings: Settings = app.state.settings
        app.state.rollbook = Rollbook(settings, rulesets)
        # What start-up built lives for good, and the collector would otherwise go through it again and again.
        gc.freeze()
        # Above what a full batch of requests holds. They free their own objects, so collecting sooner finds nothing.
        gc.set_threshold(20_000)
        with closing(app.state.rollbook), before_shutdown(app.state.rollbook.end_streams):
            app.state.rollbook.deletions.resume()
            network = Network(settings.webhook_allow_private)
            database = app.state.rollbook.database
            async with dispatching(database, rulesets, network) if settings.webhook_delivery else nullcontext():
                yield

    app = FastAPI(
        title="Rollbook",
        version=version("rollbook"),
        description=DESCRIPTION,
        lifespan=lifespan,
        # Rollbook has logs and metrics of its own, which are known to hold nothing that a client sent.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        docs_url=None,
        redoc_url=None,
    )
    problems.install(app)
    app.include_router(campaigns.signup_router(next(iter(rulesets))))
    for router in NEUTRAL:
        app.include_router(router)
    app.include_router(webhook_router(allow_private=allow_private_webhooks))
    for rules in rulesets.values():
        app.include_router(game_router(rules))
    app.router.routes.insert(0, RouteIndex(app))
    app.openapi = cache(lambda: openapi.build(app, rulesets))  # type: ignore[method-assign]
    return app
