"""Making, listing and withdrawing invites. None of it is logged: the entry comes when someone joins."""

import json
from typing import Annotated, Self

from pydantic import Field, model_validator

from app.db import clock, invites
from app.db.invites import Invite
from app.db.replies import Reply
from app.engine.commands.handover import MAX_HANDED_OVER
from app.engine.commands.members import MAX_MEMBERS, NewMember, add_member
from app.engine.commands.tokens import add_token
from app.engine.facts.phrases import say
from app.engine.model.edits import checked
from app.engine.model.fields import Doc, Flag, Model, Nothing, compact, invalid
from app.engine.model.references import CharacterId, MemberId
from app.engine.model.refusals import Illegal, NotFound
from app.engine.model.views import Role
from app.engine.play.executing import Call
from app.services import writing
from app.services.access import Visit, require_may_rotate
from app.services.codes import code_hash, new_code
from app.services.invite_links import PageAddress, link_to
from app.services.stamps import iso_time, new_id
from app.services.unlogged import once

# For each member who makes them, so that no player can use up the GM's.
MAX_INVITES = 100
_DAY = 24 * 60 * 60
_OF_A_NEW_MEMBER = ("role", "physical_dice", "trusted", "characters")


class NewInvite(Model):
    role: Role | None = None
    """Of the member that it makes: `player` unless set."""
    physical_dice: Flag | None = None
    trusted: Flag | None = None
    characters: Annotated[list[CharacterId], Field(max_length=MAX_HANDED_OVER)] | None = None
    """Characters with no owner, such as a revoked member's, that the newcomer takes over. For one use."""
    member: MemberId | None = None
    """Adds a device to this member, and makes no new one. Anyone may ask for themselves."""
    uses: Annotated[int, Field(strict=True, ge=1, le=MAX_MEMBERS)] = 1
    expires_in: Annotated[int, Field(strict=True, ge=1, le=365 * _DAY)] = 7 * _DAY
    """In seconds."""
    page: PageAddress | None = None
    """The address at which players reach the table page. The answer then has `link` and `qr`."""

    example = {"uses": 4}

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.member and (extra := [field for field in _OF_A_NEW_MEMBER if getattr(self, field)]):
            raise invalid(
                extra[0],
                "An invite with `member` adds a device, and changes nothing of that member",
                say("not_for_a_device"),
            )
        if self.characters and self.uses > 1:
            raise invalid("uses", "Only one person can take a character over", say("one_takes_over"))
        return self

    def terms(self) -> Doc:
        defaults = {} if self.member else {"role": Role.PLAYER.value, "physical_dice": False, "trusted": False}
        given = {field: value for field, value in self.doc().items() if field in _OF_A_NEW_MEMBER and value}
        return defaults | given


def create(visit: Visit, key: str | None, request: NewInvite) -> Reply:
    code = new_code()

    def add() -> Reply:
        connection, campaign, maker = visit.connection, visit.head.id, visit.caller.member
        visit.require_unarchived()
        _require_could_join(visit, request)
        if invites.count(connection, campaign, maker) >= MAX_INVITES:
            raise Illegal("too_many_invites", say("too_many_invites", limit=MAX_INVITES))
        invites.remove_closed(connection, campaign, maker)
        invite = Invite(
            campaign_id=campaign,
            id=new_id("inv"),
            code_hash=code_hash(code),
            created_by=maker,
            token_hash=visit.token_hash,
            member_id=request.member,
            terms=compact(request.terms()),
            uses_left=request.uses,
            expires_at=clock.now(connection) + request.expires_in * 1000,
        )
        invites.add(connection, invite)
        return Reply(201, {}, compact(_shown(invite)))

    def secret() -> Doc:
        return {"code": code} | (link_to(request.page, code) if request.page else {})

    return once(visit, key, ["create_invite", request.model_dump(mode="json", exclude_defaults=True)], add, secret)


def delete(visit: Visit, key: str | None, id: str) -> Reply:
    def remove() -> Reply:
        invite = invites.find(visit.connection, visit.head.id, id)
        if invite is None or not (visit.caller.is_gm or invite.created_by == visit.caller.member):
            raise NotFound("There is no such invite.")
        invites.remove(visit.connection, invite)
        return Reply(200, {}, compact(_shown(invite)))

    return once(visit, key, ["delete_invite", id], remove)


def listing(visit: Visit, after: str | None, limit: int) -> Doc:
    visit.require_own_view()
    made_by = None if visit.caller.is_gm else visit.caller.member
    found = invites.listing(visit.connection, visit.head.id, made_by, after or "", limit + 1)
    more = {"next": found[limit - 1].id} if len(found) > limit else {}
    return {"items": [_shown(invite) for invite in found[:limit]]} | more


def _require_could_join(visit: Visit, request: NewInvite) -> None:
    """An invite is refused for whatever its join would be, were that done now."""
    if request.member:
        writing.rehearse(visit, Call(add_token, Nothing(), request.member))
        require_may_rotate(visit, request.member)
    else:
        writing.rehearse(visit, Call(add_member, checked(NewMember, request.terms() | {"name": "?"})))


def _shown(invite: Invite) -> Doc:
    left = {"uses_left": invite.uses_left, "expires_at": iso_time(invite.expires_at)}
    whom = {"member": invite.member_id} if invite.member_id else json.loads(invite.terms)
    return {"id": invite.id, "created_by": invite.created_by} | left | whom
