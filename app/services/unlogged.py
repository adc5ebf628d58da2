"""Writes to what is kept beside the log, such as webhooks, invites and devices, so that they can be repeated."""

import hashlib
import json
from collections.abc import Callable

from app.db import replies
from app.db.replies import Reply
from app.engine.model.fields import Doc, compact
from app.services import answers
from app.services.access import Visit

# A write, given the request's idempotency key.
Change = Callable[[Visit, str | None], Reply]


def once(
    visit: Visit,
    key: str | None,
    request: list[object],
    work: Callable[[], Reply],
    secret: Callable[[], Doc] | None = None,
) -> Reply:
    """What `secret` gives is added to the first answer, and is not kept."""
    fingerprint = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    if repeat := answers.first_answer(visit, key, fingerprint):
        return repeat
    reply = work()
    if key is not None:
        replies.keep(visit.connection, visit.head.id, visit.caller.member, key, fingerprint, reply)
    return reply._replace(body=compact(json.loads(reply.body) | secret())) if secret else reply
