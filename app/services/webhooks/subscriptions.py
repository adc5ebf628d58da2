"""The GM's management of webhooks. None of it is logged, and none of it touches the network."""

from dataclasses import replace

from app.db import webhooks
from app.db.entities import Entities
from app.db.replies import Reply
from app.db.webhooks import Hook
from app.engine.facts.phrases import say
from app.engine.model.fields import Doc, compact, name_key, pick
from app.engine.model.refusals import Forbidden, Illegal, Malformed, NotFound, Stale
from app.engine.model.views import Role
from app.engine.state.records import entity_key
from app.services import log
from app.services.access import Visit
from app.services.log_filters import Filter, called_as, types_named
from app.services.stamps import iso_time, new_id
from app.services.unlogged import once
from app.services.webhooks import destinations, messages
from app.services.webhooks.models import (
    Delivery,
    NewWebhook,
    PausedBy,
    Webhook,
    WebhookEdit,
    WebhookFilter,
    WebhookView,
)

MAX_WEBHOOKS = 10


def create(visit: Visit, key: str | None, request: NewWebhook, *, allow_private: bool) -> Reply:
    secret = messages.new_secret()

    def add() -> Reply:
        _require_gm(visit)
        visit.require_unarchived()
        destinations.check_url(request.url, allow_private=allow_private)
        if len(webhooks.of_campaign(visit.connection, visit.head.id)) >= MAX_WEBHOOKS:
            raise Illegal("too_many_webhooks", say("too_many_webhooks", limit=MAX_WEBHOOKS))
        hook = Hook(
            campaign_id=visit.head.id,
            id=new_id("whk"),
            created_by=visit.viewer.member,
            url=request.url,
            secret=secret,
            format=request.format.value,
            view=request.view.value,
            language=_language(visit, request.language),
            cursor=visit.head.seq if request.after is None else log.span(visit, request.after).after,
        )
        hook = _with_filters(visit, hook, request)
        webhooks.add(visit.connection, hook)
        return _reply(hook, 201, Location=f"/v1/campaigns/{hook.campaign_id}/webhooks/{hook.id}")

    sent = request.model_dump(mode="json", exclude_defaults=True)
    return once(visit, key, ["create_webhook", sent], add, lambda: {"secret": secret})


def edit(visit: Visit, key: str | None, id: str, request: WebhookEdit, versions: frozenset[str] | None) -> Reply:
    def change() -> Reply:
        hook = _to_change(visit, id, versions)
        visit.require_unarchived()
        for name in request.clear or ():
            if getattr(request, name) is not None:
                raise Malformed("clear", f"{name} is both set and cleared.")
            hook = replace(hook, types=None) if name is WebhookFilter.TYPES else replace(hook, calls_on=None)
        hook = _with_filters(visit, hook, request)
        if request.view is not None:
            hook = replace(hook, view=request.view.value)
        if request.language is not None:
            hook = replace(hook, language=_language(visit, request.language))
        if request.paused is not None:
            hook = replace(hook, paused=PausedBy.GM.value if request.paused else None)
        skips = request.after is not None and log.span(visit, request.after).after > hook.cursor
        if skips:
            hook = replace(hook, cursor=request.after or 0)
        if skips or request.paused is False:
            hook = replace(hook, failures=0, due_at=0)
        if not (hook.paused or may_send(visit.entities, hook)):
            raise Illegal("creator_not_gm", say("creator_not_gm"), field="view")
        hook = replace(hook, version=hook.version + 1)
        webhooks.put(visit.connection, hook)
        return _reply(hook)

    return once(visit, key, ["edit_webhook", id, request.doc()], change)


def delete(visit: Visit, key: str | None, id: str, versions: frozenset[str] | None) -> Reply:
    def remove() -> Reply:
        hook = _to_change(visit, id, versions)
        webhooks.remove(visit.connection, hook)
        return _reply(hook)

    return once(visit, key, ["delete_webhook", id], remove)


def listing(visit: Visit, after: str | None, limit: int) -> Doc:
    _require_gm(visit)
    hooks = [hook for hook in webhooks.of_campaign(visit.connection, visit.head.id) if hook.id > (after or "")]
    more = {"next": hooks[limit - 1].id} if len(hooks) > limit else {}
    return {"items": [_shown(hook) for hook in hooks[:limit]]} | more


def one(visit: Visit, id: str) -> Doc:
    return _shown(_seen(visit, id))


def deliveries(visit: Visit, id: str) -> Doc:
    made = webhooks.attempts(visit.connection, _seen(visit, id))
    return {"items": [Delivery(**attempt._asdict() | {"at": iso_time(attempt.at)}).doc() for attempt in made]}


def may_send(entities: Entities, hook: Hook) -> bool:
    """The URL is its creator's, so it gets the GM's view only for as long as they do."""
    if hook.view != WebhookView.GM:
        return True
    creator = entities.get(entity_key("member", hook.created_by))
    return creator is not None and creator.full["role"] == Role.GM and not creator.full.get("revoked")


def filter_of(entities: Entities, hook: Hook) -> Filter:
    return Filter(frozenset(hook.types.split(",") if hook.types else ()), called=called_as(entities, hook.calls_on))


def _with_filters(visit: Visit, hook: Hook, request: NewWebhook | WebhookEdit) -> Hook:
    if request.types:
        hook = replace(hook, types=",".join(sorted(types_named(visit.rules, request.types, "types"))))
    return replace(hook, calls_on=request.calls_on) if called_as(visit.entities, request.calls_on) else hook


def _language(visit: Visit, typed: str) -> str:
    """A region makes no difference: `fr-CA` is `fr`."""
    spoken = {language: language for language in visit.rules.wording.translators}
    return pick(name_key(typed).partition("_")[0], spoken, "language", say("a_language_of_this_game"))


def _require_gm(visit: Visit) -> None:
    visit.require_own_view()
    if not visit.viewer.is_gm:
        raise Forbidden("Only the GM may manage webhooks.", code="gm_only")


def _seen(visit: Visit, id: str, *, lock: bool = False) -> Hook:
    visit.require_own_view()
    hook = webhooks.find(visit.connection, visit.head.id, id, lock=lock) if visit.viewer.is_gm else None
    if hook is None:
        raise NotFound("There is no such webhook.")
    return hook


def _to_change(visit: Visit, id: str, versions: frozenset[str] | None) -> Hook:
    # Couriers write to the row without the campaign's lock.
    hook = _seen(visit, id, lock=True)
    if versions is not None and str(hook.version) not in versions:
        raise Stale(f"The webhook is now at version {hook.version}.", field="If-Match")
    return hook


def _reply(hook: Hook, status: int = 200, **headers: str) -> Reply:
    return Reply(status, headers | {"ETag": f'"{hook.version}"'}, compact(_shown(hook)))


def _shown(hook: Hook) -> Doc:
    return Webhook(
        id=hook.id,
        version=hook.version,
        url=destinations.masked(hook.url),
        format=hook.format,
        view=hook.view,
        language=hook.language,
        types=hook.types.split(",") if hook.types else None,
        calls_on=hook.calls_on,
        created_by=hook.created_by,
        after=hook.cursor,
        paused=hook.paused is not None,
        paused_by=hook.paused,
        failures=hook.failures,
        retry_at=iso_time(hook.due_at) if hook.failures and not hook.paused else None,
    ).doc()
