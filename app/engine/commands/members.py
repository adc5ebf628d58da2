from typing import Annotated, Self

from pydantic import Field, model_validator

from app.engine.commands import handover
from app.engine.facts.fact import Fact
from app.engine.facts.phrases import Phrase, say
from app.engine.model.fields import Flag, Line, Model, Name, Nothing, Word, invalid
from app.engine.model.metadata import Metadata, MetadataEdit, merged_metadata
from app.engine.model.references import CharacterId
from app.engine.model.refusals import Illegal
from app.engine.model.views import Role
from app.engine.rolls.run import Run
from app.engine.state.entities import Character, Member
from app.engine.state.ruleset import built_in

# Revoked ones count: they stay in the state, so that the log still names them.
MAX_MEMBERS = 500


class NewMember(Model):
    name: Name
    role: Role
    physical_dice: Flag = False
    """May send the faces of dice rolled by hand."""
    trusted: Flag = False
    """May make the GM's judgments for their own characters."""
    external_id: Line | None = None
    """The client's own id for them, for `Act-As`. The whole table sees it, and the log keeps it."""
    metadata: Metadata | None = None
    """The client's own data. The whole table sees it."""
    characters: Annotated[list[CharacterId], Field(max_length=handover.MAX_HANDED_OVER)] | None = None
    """Characters with no owner, which they take over with the decisions that wait on them."""

    example = {"name": "Ana", "role": "player"}

    @model_validator(mode="after")
    def _check_characters(self) -> Self:
        if self.characters and self.role is Role.SPECTATOR:
            raise invalid("characters", "A spectator owns no character", say("spectator_owns_none"))
        return self


class OptionalMemberField(Word):
    EXTERNAL_ID = "external_id"
    METADATA = "metadata"


class MemberEdit(Model):
    name: Name | None = None
    role: Role | None = None
    physical_dice: Flag | None = None
    trusted: Flag | None = None
    external_id: Line | None = None
    metadata: MetadataEdit | None = None
    """Merged by key. An empty value removes its key."""
    clear: Annotated[list[OptionalMemberField], Field(max_length=10)] | None = None
    """Fields to unset."""

    example = {"physical_dice": True}

    @model_validator(mode="after")
    def _check_clear(self) -> Self:
        if self.external_id and OptionalMemberField.EXTERNAL_ID in (self.clear or ()):
            raise invalid("clear", "A field cannot be both set and cleared", say("set_and_cleared"))
        return self


class MemberJoined(Fact):
    member: Member
    role: Role


class MemberEdited(Fact):
    gm: Member
    member: Member
    fields: list[Phrase]


class TokenIssued(Fact):
    by: Member
    member: Member


class MemberRevoked(Fact):
    member: Member


class GmTakesOver(Fact):
    member: Member


class MemberTakesOver(Fact):
    member: Member
    characters: list[Character]


@built_in("POST members", who="gm", of_game=False, creates="member")
def add_member(run: Run, request: NewMember) -> None:
    """Add a member

    Answers with the member's token, which is shown only this once. If that answer is lost, rotate.
    """
    run.require_room("member", 1, MAX_MEMBERS)
    _require_unused(run, request.external_id)
    fields = {name: value for name, value in request.doc().items() if name in Member.model_fields}
    member = Member(id=run.new_id("member"), **fields)
    run.members[member.id] = member
    run.record(MemberJoined(member, member.role))
    if request.characters:
        run.record(MemberTakesOver(member, handover.take_over(run, member, request.characters)))


@built_in("PATCH members/{member_id}", who="gm", of_game=False)
def edit_member(run: Run, request: MemberEdit) -> None:
    """Edit a member

    The characters and waiting decisions of one who becomes a spectator go to the GM.
    """
    member = present_member(run)
    if request.role not in (None, Role.GM):
        _keep_a_gm(run, member)
    if request.external_id != member.external_id:
        _require_unused(run, request.external_id)
    changes = request.doc()
    cleared = changes.pop("clear", ())
    kept = {name: value for name, value in member.doc().items() if name not in cleared}
    metadata = merged_metadata(kept.get("metadata"), request.metadata)
    run.members[member.id] = Member.model_validate(kept | changes | {"metadata": metadata})
    run.record(MemberEdited(run.caller, member, [run.in_words("field", field) for field in (*changes, *cleared)]))
    if request.role is Role.SPECTATOR:
        _hand_to_gm(run, run.members[member.id], again=not member.can_play)


@built_in("POST members/{member_id}/rotate", who="anyone", of_game=False)
def rotate_token(run: Run, request: Nothing) -> None:
    """Give a member a new token

    For oneself, or by the GM for anyone. The old token works until the new one is first used,
    and then it stops, with those of all the member's devices.
    """
    if run.subject != run.caller.id:
        run.require_gm(say("rotate_anothers_token"))
    run.record(TokenIssued(run.caller, present_member(run)))


@built_in("DELETE members/{member_id}", who="gm", of_game=False)
def revoke_member(run: Run, request: Nothing) -> None:
    """Revoke a member

    Their token stops working at once. Their characters and waiting decisions go to the GM, and their part in the log
    stays. If the answer warns that there is more to hand over, repeat the request with a new key.
    """
    if run.members[run.subject].revoked and _hand_to_gm(run, run.members[run.subject], again=True):
        return
    member = present_member(run)
    _keep_a_gm(run, member)
    member.revoked = True
    run.record(MemberRevoked(member))
    _hand_to_gm(run, member, again=False)


def _hand_to_gm(run: Run, member: Member, *, again: bool) -> bool:
    # Release 0.1.0 left their characters with an owner who could not act.
    if run.moment.engine_version == 1:
        return False
    handed = handover.hand_to_gm(run, member, again=again)
    is_news = bool(handed.characters or (again and handed.decisions))
    if is_news:
        run.record(GmTakesOver(member))
    return is_news


def present_member(run: Run) -> Member:
    member = run.members[run.subject]
    if member.revoked:
        raise Illegal("member_revoked", say("member_revoked", member=member))
    return member


def _require_unused(run: Run, external_id: str | None) -> None:
    for member in run.members.all() if external_id else ():
        if member.external_id == external_id and not member.revoked:
            raise Illegal("external_id_taken", say("member_has_external_id", member=member), field="external_id")


def _keep_a_gm(run: Run, leaving: Member) -> None:
    if leaving.is_gm and not any(m.is_gm and not m.revoked and m is not leaving for m in run.members.all()):
        raise Illegal("last_gm", say("last_gm"))
