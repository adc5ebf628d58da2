from typing import Annotated, Any

from fastapi import Query, Request, Response

from app.engine.model import views
from app.engine.model.fields import Id, Line, Name
from app.http.conditional import CONDITIONAL, answer_if_changed, cached_answer, entity_if_changed
from app.http.dependencies import CallerDep
from app.http.routing import campaign_router
from app.routers.paging import Paging, page_of
from app.services import reading


class CharacterFilter(Paging):
    owner: Id | None = None
    encounter: Id | None = None
    external_id: Line | None = None
    status: Name | None = None
    """One of the game's statuses."""


class AvailableCommand(views.View):
    command: str
    method: str
    path: str
    available: bool
    body: dict[str, Any]
    """The fields that name this character, or its turn."""
    code: str | None = None
    """The problem's code, if it would be refused."""
    reason: str | None = None


router = campaign_router("characters")


@router.get("/characters", response_model=page_of(views.Character), **CONDITIONAL)
async def list_characters(request: Request, caller: CallerDep, query: Annotated[CharacterFilter, Query()]) -> Response:
    """Their bars, statuses and items, alike in every game. The game's own routes have the sheets."""
    return await answer_if_changed(request, caller, lambda visit: reading.characters(visit, **dict(query)))


@router.get("/characters/{character_id}", response_model=views.Character, **CONDITIONAL)
async def get_character(request: Request, caller: CallerDep, character_id: str) -> Response:
    """Its bars, statuses and items."""
    return await entity_if_changed(request, caller, "character", character_id)


@router.get("/characters/{character_id}/commands", response_model=page_of(AvailableCommand))
async def list_available_commands(request: Request, caller: CallerDep, character_id: str) -> Response:
    """What the caller can do with this character now, and for the other commands, why not."""
    cache = caller.rollbook.read_cache
    return await cached_answer(request, caller, lambda visit: reading.available_commands(visit, character_id, cache))
