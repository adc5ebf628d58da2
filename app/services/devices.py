"""A member's further tokens, one for each device."""

from app.db import clock, credentials, devices
from app.db.credentials import DEVICE
from app.db.devices import Device
from app.db.replies import Reply
from app.engine.commands.tokens import add_token, revoke_token
from app.engine.facts.phrases import say
from app.engine.model.fields import Doc, Nothing, compact
from app.engine.model.refusals import Forbidden, Illegal, NotFound
from app.engine.play.executing import Call
from app.engine.state.records import entity_key
from app.engine.state.world import no_such
from app.services import writing
from app.services.access import Visit, require_may_rotate
from app.services.stamps import iso_time, new_id
from app.services.tokens import new_token, token_hash
from app.services.unlogged import once

MAX_DEVICES = 20


def add(visit: Visit, key: str | None, member: str, name: str | None) -> Reply:
    token = new_token(DEVICE)

    def work() -> Reply:
        visit.require_unarchived()
        announce(visit, member)
        device = new_device(visit, member, name, token)
        devices.add(visit.connection, device)
        return Reply(201, {}, compact(_shown(visit, device)))

    return once(visit, key, ["add_token", member, name], work, lambda: {"token": token})


def announce(visit: Visit, member: str) -> None:
    """Logs that the member gets another token, or refuses."""
    if len(_of(visit, member)) >= MAX_DEVICES:
        raise Illegal("too_many_tokens", say("too_many_tokens", limit=MAX_DEVICES))
    require_may_rotate(visit, member)
    writing.write_now(visit, Call(add_token, Nothing(), member))


def new_device(visit: Visit, member: str, name: str | None, token: str) -> Device:
    return Device(visit.head.id, new_id("tok"), member, name, clock.now(visit.connection), token_hash(token))


def remove(visit: Visit, key: str | None, member: str, id: str) -> Reply:
    def work() -> Reply:
        device = next((device for device in _of(visit, member) if device.id == id), None)
        if device is None:
            raise NotFound("There is no such token.")
        writing.write_now(visit, Call(revoke_token, Nothing(), member))
        devices.remove(visit.connection, device)
        # One that signs itself out may have handed a new token on.
        if device.token_hash != visit.token_hash:
            credentials.cancel_rotations_made_with(visit.connection, visit.head.id, device.token_hash)
        return Reply(200, {}, compact(_shown(visit, device)))

    return once(visit, key, ["revoke_token", member, id], work)


def listing(visit: Visit, member: str, after: str | None, limit: int) -> Doc:
    visit.require_own_view()
    found = [device for device in _of(visit, member) if device.id > (after or "")]
    more = {"next": found[limit - 1].id} if len(found) > limit else {}
    return {"items": [_shown(visit, device) for device in found[:limit]]} | more


def _of(visit: Visit, member: str) -> list[Device]:
    if visit.entities.get(entity_key("member", member)) is None:
        raise no_such("member")
    if not (visit.caller.is_gm or visit.caller.member == member):
        raise Forbidden(say("gm_only", what=say("manage_anothers_devices")), code="gm_only")
    return devices.of_member(visit.connection, visit.head.id, member)


def _shown(visit: Visit, device: Device) -> Doc:
    shown = {"id": device.id, "member": device.member_id, "created_at": iso_time(device.created_at)}
    return shown | {"current": device.token_hash == visit.token_hash} | ({"name": device.name} if device.name else {})
