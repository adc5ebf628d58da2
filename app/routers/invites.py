from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import Field

from app.engine.model.refusals import Forbidden
from app.engine.model.views import View
from app.http.dependencies import CallerDep
from app.http.problems import NotJson, TooLarge
from app.http.responses import answer
from app.http.routing import campaign_router
from app.routers.changes import body_of, change, writes
from app.routers.paging import Paging, page_of
from app.services import invites
from app.services.invites import NewInvite


class Invite(View):
    id: str
    created_by: str
    uses_left: int
    expires_at: str = Field(json_schema_extra={"format": "date-time"})
    member: str | None = None
    """The member to whom it adds a device. Without one, the next four describe the member that it makes."""
    role: str | None = None
    physical_dice: bool | None = None
    trusted: bool | None = None
    characters: list[str] | None = None


class CreatedInvite(Invite):
    code: str | None = Field(default=None, examples=["7GQ4-M2XD-9KTB"])
    """For `POST /v1/join`. Shown only this once: a repeated answer leaves it out."""
    link: str | None = None
    """`{page}#code={code}`, if the request gave a `page`. Like `qr`, it is shown only this once."""
    qr: list[str] | None = None
    """The link's QR code, as rows of 0 (light) and 1 (dark). Draw a light margin of four squares around it."""


router = campaign_router("invites", "/invites")


@router.post("", response_model=CreatedInvite, **writes(201, Forbidden, TooLarge, NotJson))
async def create_invite(
    request: Request, caller: CallerDep, body: Annotated[NewInvite, body_of(NewInvite, optional=True)]
) -> Response:
    """A code that can be read aloud. It lasts only as long as the token that made it, and that token's rights.

    For the GM, though any member may make one that adds a device of their own.
    """
    return await change(request, caller, lambda visit, key: invites.create(visit, key, body))


@router.get("", response_model=page_of(Invite))
async def list_invites(caller: CallerDep, query: Annotated[Paging, Query()]) -> Response:
    """Those that can still be used, oldest first. The GM gets all, and any other member their own."""
    return await answer(caller, lambda visit: invites.listing(visit, query.after, query.limit))


@router.delete("/{invite_id}", response_model=Invite, **writes(200))
async def delete_invite(request: Request, caller: CallerDep, invite_id: str) -> Response:
    """Its code stops working. Those who have joined stay. For the GM, or whoever made it."""
    return await change(request, caller, lambda visit, key: invites.delete(visit, key, invite_id))
