"""Takes in a GM's export: verified first, then written in one transaction."""

import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

from sqlalchemy import Connection

from app.audit.chain import GENESIS
from app.audit.export import Entry, numbered_lines, read_line
from app.audit.folding import FoldedState
from app.audit.report import AuditReport
from app.db import campaigns, credentials, directory, replies
from app.db.batches import in_batches
from app.db.campaigns import Head, StoredEntry
from app.db.entities import Entities
from app.db.replies import Reply
from app.dice.draw import commitment
from app.engine.facts.phrases import say
from app.engine.log.history import disclosure_record, finished_rolls
from app.engine.model.fields import ID, size_of
from app.engine.model.refusals import Illegal, Malformed
from app.engine.model.views import Role
from app.engine.state.records import Record
from app.engine.state.ruleset import Ruleset
from app.services.access import KEY
from app.services.answers import created_reply
from app.services.appending import append_renewal
from app.services.dice_secrets import add_reserves
from app.services.tokens import new_token, token_hash

_BATCH = 500


def require_importable(report: AuditReport, games: Mapping[str, Ruleset]) -> None:
    if failure := report.failure:
        line = f"Line {failure.line}, entry" if failure.line else "Entry"
        hint = " Only a GM's export can be imported." if "withheld" in failure.reason else ""
        detail = f"{line} {failure.seq}, fails the {failure.check} check: {failure.reason}.{hint}"
        raise Malformed("body", detail, code="export_altered")
    if not ID.fullmatch(report.campaign or ""):
        raise Malformed("body", "The campaign's id is not one that a route can hold.", code="export_unreadable")
    rules = games.get(report.game or "")
    if rules is None:
        raise Illegal("game_not_installed", say("game_not_installed", game=report.game))
    if report.rules_version > rules.version:
        raise Illegal("newer_rules", say("newer_rules"))


def import_campaign(connection: Connection, rules: Ruleset, report: AuditReport, path: Path) -> Reply:
    """`report` is of this very file, and has passed `require_importable`."""
    head = Head(report.campaign or "", rules.id, report.seq, report.hash or GENESIS)
    if not campaigns.create(connection, head):
        raise Illegal("campaign_exists", say("campaign_exists"))
    entities, state, entries = Entities(connection, head.id), FoldedState(), _entries(path)
    for batch in in_batches(entries, lambda entry: sum(size_of(part["body"]) for part in entry.given), _BATCH):
        records: dict[str, Record] = {}
        keys = []
        for entry in batch:
            parts = entry.open()
            records |= {record.key: record for record in (*state.fold(parts), *finished_rolls(parts))}
            disclosed = (disclosure_record(body["discloses"]) for _, body in parts if "discloses" in body)
            records |= {record.key: record for record in disclosed}
            sent = (part.body for part in parts if {"key", "by", "command"} <= part.body.keys())
            keys += [(body["by"], body["key"], entry.seq) for body in sent if KEY.fullmatch(body["key"])]
        campaigns.append(connection, head.id, [_stored(entry) for entry in batch])
        entities.put(records.values())
        replies.keep_imported(connection, head.id, keys)
    return _renew(connection, head, rules, entities)


def _entries(path: Path) -> Iterator[Entry]:
    with path.open("rb") as file:
        for _, line in numbered_lines(file):
            if isinstance(found := read_line(line), Entry):
                yield found


def _stored(entry: Entry) -> StoredEntry:
    listed = entry.header["parts"]
    parts = [(listed[part["index"]]["audience"], part["salt"], part["body"]) for part in entry.given]
    return StoredEntry(entry.seq, entry.hash, entry.text, parts)


def _renew(connection: Connection, head: Head, rules: Ruleset, entities: Entities) -> Reply:
    """An export holds no token and no pending secret. The first GM gets a token; the rest need a rotation."""
    members = [record.full for record in entities.live("member") if not record.full["revoked"]]
    gm = next(member["id"] for member in members if member["role"] == Role.GM)
    token, commitments = new_token(), {}
    for member in (member["id"] for member in members):
        secret = secrets.token_bytes(32)
        credentials.add(connection, head.id, member, token_hash(token) if member == gm else None, secret)
        commitments[member] = commitment(secret)
    commitments |= add_reserves(connection, head.id, [record.id for record in entities.live("member")])
    append_renewal(connection, head, rules, "import", commitments)
    (campaign,) = entities.live("campaign")
    directory.mirror(connection, head.id, campaign.full)
    return created_reply(head, campaign.full["name"], gm, commitments[gm], token)
