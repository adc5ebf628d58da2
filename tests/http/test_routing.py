"""The app is FastAPI as its documentation has it: dependencies run, and `include_router` keeps its options."""

import logging
import socket
import threading
from contextlib import contextmanager
from typing import Annotated

import pytest
import uvicorn
from fastapi import APIRouter, Depends, Header, Request

from app.engine.commands.rolls import roll_dice
from app.engine.model.refusals import Forbidden
from app.http.dependencies import CallerDep, get_caller
from app.http.routing import Route, campaign_router
from app.main import create_app
from app.routers.commands import add_command
from app.settings import Settings
from tests.support.server import http_client

D20 = {"notation": "1d20"}


@pytest.fixture
def app(tmp_path):
    return create_app(Settings.model_construct(database=str(tmp_path / "rollbook.db"), webhook_delivery=False))


@contextmanager
def serving(app):
    """On a thread of this process, so that a test can add to the app."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with http_client(url) as http:
                yield http
        finally:
            server.should_exit = True
            thread.join()


def sign_up(http):
    """Returns the new campaign's path, and makes the client its GM."""
    campaign = http.post("/v1/campaigns", json={"name": "Plain", "game": "surge-d20"}).json()
    http.headers["Authorization"] = f"Bearer {campaign['token']}"
    return f"/v1/campaigns/{campaign['id']}"


async def require_password(password: Annotated[str, Header()] = ""):
    if password != "friend":
        raise Forbidden("Speak, and enter.", code="no_password")


def test_a_dependency_of_an_endpoint_runs_and_is_closed(app):
    steps = []

    async def lantern():
        steps.append("lit")
        yield "lantern"
        steps.append("put out")

    router = campaign_router("extras")

    @router.get("/light")
    async def get_light(caller: CallerDep, light: Annotated[str, Depends(lantern)]) -> list[str]:
        return [light, caller.ticket.campaign]

    app.include_router(router)
    with serving(app) as http:
        campaign = sign_up(http)
        assert http.get(f"{campaign}/light").json() == ["lantern", campaign.rpartition("/")[2]]
    assert steps == ["lit", "put out"]


@pytest.mark.parametrize("given_to", ["router", "include_router"])
def test_a_routers_dependency_can_refuse_a_command(app, given_to):
    guard = {given_to: [Depends(require_password)]}
    router = APIRouter(prefix="/v1/campaigns/{campaign_id}/gate", dependencies=guard.get("router"))
    add_command(router, roll_dice, prefix="gate_")
    app.include_router(router, dependencies=guard.get("include_router"))
    with serving(app) as http:
        campaign = sign_up(http)
        for path in ("rolls", "rolls/preview"):
            assert http.post(f"{campaign}/gate/{path}", json=D20).status_code == 403
        assert http.get(campaign).json()["seq"] == 1
        assert http.post(f"{campaign}/gate/rolls", json=D20, headers={"Password": "friend"}).json()["seq"] == 2


def test_the_prefix_and_tags_of_include_router_reach_the_route_and_the_document(app):
    inner, outer = APIRouter(route_class=Route), APIRouter()

    @inner.get("/weather")
    async def get_weather() -> str:
        return "fog"

    outer.include_router(inner, prefix="/moor")
    app.include_router(outer, prefix="/extras", tags=["extras"])
    with serving(app) as http:
        assert http.get("/extras/moor/weather").json() == "fog"
        assert http.get("/weather").status_code == 404
        assert http.get("/openapi.json").json()["paths"]["/extras/moor/weather"]["get"]["tags"] == ["extras"]
    assert app.url_path_for("get_weather") == "/extras/moor/weather"


def test_a_command_takes_its_caller_from_an_override(app):
    with serving(app) as http:
        campaign = sign_up(http)
        token = http.headers["Authorization"].removeprefix("Bearer ")

        async def always_the_gm(request: Request):
            caller = await get_caller(request)
            return caller._replace(ticket=caller.ticket._replace(token=token))

        http.headers["Authorization"] = "Bearer wrong"
        assert http.post(f"{campaign}/rolls", json=D20).status_code == 401
        app.dependency_overrides[get_caller] = always_the_gm
        assert http.post(f"{campaign}/rolls", json=D20).status_code == 200


def test_a_route_that_the_index_lacks_is_still_served(app):
    with serving(app) as http:
        assert http.get("/late/a/b").status_code == 404

        @app.get("/late/{rest:path}")
        async def get_late(rest: str) -> str:
            return rest

        assert http.get("/late/a/b").json() == "a/b"


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [
        ("PUT", "/v1/campaigns/cmp_1/members/mem_1", "DELETE, GET, HEAD, PATCH"),
        ("HEAD", "/v1/campaigns/import", "POST"),
        ("GET", "/v1/campaigns/cmp_1/rolls/preview", "POST"),
        ("GET", "/v1/campaigns/import", "POST"),
    ],
)
def test_a_405_allows_every_method_of_the_most_specific_path(app, method, path, allowed):
    with serving(app) as http:
        response = http.request(method, path)
    assert (response.status_code, response.headers["allow"]) == (405, allowed)


def test_a_request_is_logged_through_logging(app, caplog):
    with serving(app) as http, caplog.at_level(logging.INFO, "rollbook"):
        request_id = http.get("/v1/games").headers["x-request-id"]
    (fields,) = (record.fields for record in caplog.records if record.name == "rollbook")
    assert (fields["request_id"], fields["operation"], fields["status"]) == (request_id, "list_games", 200)
