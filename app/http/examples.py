"""Makes an example of each answer from its schema, so that a new route has one without anyone writing it.

A field's value is the first that fits of: what the request's example sent, the schema's own `examples`, the tables
below, its default, and a stand-in of its type. An optional field that would need a stand-in is left out.
"""

import json
import re
from collections.abc import Mapping
from hashlib import shake_128
from http import HTTPStatus
from typing import Any

from app.engine.model.fields import Doc
from app.http.problems import title_of

_CAMPAIGN, _MEMBER, _CHARACTER, _ROLL, _DECISION, _ENCOUNTER = (
    f"{kind}_{shake_128(kind.encode()).hexdigest(5)}" for kind in ("cmp", "mem", "chr", "rol", "dec", "enc")
)
_SUMMARY = "Kira rolls 14 against 12: Success."
_TIME = "2026-01-31T19:30:00Z"
_DATE_OR_ADDRESS = {"date-time": _TIME, "uri": "https://example.com/rollbook"}
_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "array": list, "object": dict}


def _hex(name: str, digits: int = 64) -> str:
    return shake_128(name.encode()).hexdigest(digits)[:digits]


_BY_FIELD: Doc = {
    **{name: _hex(name) for name in ("hash", "prev", "commitment", "public_key")},
    **dict.fromkeys(("member", "owner", "by", "waits_for"), _MEMBER),
    **dict.fromkeys(("character", "actor", "target"), _CHARACTER),
    **{name: [] for name in ("statuses", "targets", "warnings", "needs", "accepts", "removed", "further")},
    "campaign": _CAMPAIGN,
    "token": "rb_" + _hex("token", 43),
    "seq": 7,
    "summary": _SUMMARY,
    "game": "a-game",
    "rules_version": 1,
    **{name: ["check"] for name in ("roll_kinds", "entry_types")},
    "purpose": "d20",
    "sides": 20,
    "face": 12,
    "total": 14,
    "target_number": 12,
    "outcome": "success",
    "notation": "1d20+2",
    "probability": 0.55,
    "fraction": "11/20",
    "url": _DATE_OR_ADDRESS["uri"],
}
# For each schema whose name holds the key. A later row overrides an earlier one.
_BY_SCHEMA: dict[str, Doc] = {
    "Campaign": {"id": _CAMPAIGN, "name": "The Long Night"},
    "Snapshot": {"id": _CAMPAIGN, "name": "The Long Night", "rolls": [], "decisions": [], "resources": []},
    "Member": {"id": _MEMBER, "name": "Ana", "role": "player", "physical_dice": True},
    "Character": {"id": _CHARACTER, "name": "Kira", "kind": "pc", "items": []},
    "Resource": {"key": "luck", "label": "Luck", "current": 2, "holder": "character"},
    "Encounter": {"id": _ENCOUNTER, "name": "Ambush", "status": "active", "effects": []},
    "Roll": {"id": _ROLL, "kind": "check", "status": "resolved", "visibility": "public", "decisions": []},
    "Die": {"kept": True, "source": "server", "k": 0},
    "Modifier": {"label": "Agility", "value": 2},
    "Step": {"rule": "total", "text": "d20 12, Agility +2: 14", "value": 14},
    "Decision": {"id": _DECISION, "kind": "reroll", "roll": _ROLL, "blocking": True, "prompt": "Keep this roll?"},
    "Option": {"id": "accept", "label": "Keep the Success", "costs": [], "dice_needed": []},
    "Cost": {"resource": "luck"},
    "Receipt": {"decisions": [], "characters": [], "encounters": [], "resources": [], "members": []},
    "LogEntry": {"type": "check"},
    "Change": {"entity": f"character:{_CHARACTER}", "path": "/statuses", "before": [], "after": ["prone"]},
    "Command": {"name": "check", "command": "check", "method": "POST", "available": True, "summary": "Roll a check"},
    "AvailableCommand": {"path": f"/v1/campaigns/{_CAMPAIGN}/a-game/rolls/check", "body": {"actor": _CHARACTER}},
    "Game": {"id": "a-game", "name": "A Game", "description": "A d20 against a number.", "outcomes": ["success"]},
    "GameCommand": {"name": "check", "path": "/v1/campaigns/{campaign_id}/a-game/rolls/check", "judgments": []},
    "HouseRule": {"name": "fumbles", "description": "Whether a 1 fails.", "default": False, "values": [False, True]},
    "Ruling": {"name": "ties", "text": "Equalling the number succeeds."},
    "DieStatistics": {"throws": 40, "verdict": "too_few", "text": "Too few throws to say: 40, and a d20 needs 100."},
    "Webhook": {"id": "a-webhook", "format": "standard", "view": "table", "created_by": _MEMBER, "failures": 0},
    "Delivery": {"milliseconds": 42, "outcome": "delivered", "status": 204},
    "DiceOdds": {"min": 3, "max": 22, "mean": 12.5, "standard_deviation": 5.77},
    "DiceOutcome": {"value": 3, "probability": 0.05, "fraction": "1/20"},
    "Service": {"id": "svc_065f1c0a9e3b7d4c2a8e6f", "name": "Dice bot", "key": "rbs_" + _hex("key", 43)},
    "DeviceToken": {"id": "tok_065f1c0a9e3b7d4c2a8e6f", "name": "Phone", "token": "rbd_" + _hex("device", 43)},
    "Invite": {"id": "inv_065f1c0a9e3b7d4c2a8e6f", "created_by": _MEMBER, "member": None, "role": "player"},
    "Joined": {"token": "rbd_" + _hex("device", 43)},
    "Me": {"role": "player"},
    "Health": {"status": "ok"},
    # A page's items are not a character's.
    "Page": {"items": None},
}
_PROBLEMS = {
    "401": ("unauthenticated", "Send your token as `Authorization: Bearer TOKEN`."),
    "403": ("gm_only", "Only the GM may do this."),
    "404": ("not_found", "There is no such character."),
    "409": ("already_decided", "This decision has been answered, or no longer stands."),
    "412": ("stale_version", "It has changed since you read it."),
    "413": ("body_too_large", "The body is over 262,144 bytes."),
    "415": ("unsupported_media_type", "Send the body with `Content-Type: application/json`."),
    "422": ("invalid_request", "name: Field required."),
    "429": ("rate_limited", "Too many requests."),
    "503": ("database_unavailable", "The database is unavailable. Repeat the request, with the same idempotency key."),
    "500": ("internal_error", "The server failed. The game is as it was."),
}


def of_problem(status: str) -> Doc:
    known = HTTPStatus(int(status))
    code, detail = _PROBLEMS.get(status, (known.name.lower(), f"{known.description}."))
    errors = [{"field": "name", "message": "Field required", "text": "This is required."}] if status == "422" else []
    head = {"type": "about:blank", "title": title_of(known), "status": known.value}
    return head | {"code": code, "detail": detail, "errors": errors}


def of_text(media_type: str, schemas: Mapping[str, Doc]) -> str:
    if media_type == "text/event-stream":
        entry = of_schema({"$ref": "LogEntry"}, schemas, {})
        return f"id: {entry['seq']}\ndata: {json.dumps(entry)}\n\n"
    if media_type == "text/csv":
        return f"seq,at,…\r\n7,{_TIME},…\r\n"
    return '{"header":"…","parts":[…]}\n{"checkpoint":{…}}\n' if media_type == "application/x-ndjson" else "…"


def of_schema(schema: Doc, schemas: Mapping[str, Doc], sent: Doc, within: tuple[str, ...] = ()) -> Any:
    """`within` names the schemas around this one, the innermost last."""
    if name := _name(schema):
        return of_schema(schemas[name], schemas, sent, (*within, name))
    if "enum" in schema or "const" in schema:
        return schema.get("enum", [schema.get("const")])[0]
    match schema.get("type"):
        case "object":
            return _object(schema, schemas, sent, within)
        case "array" if _name(schema["items"]) in within:
            return []
        case "array":
            return [of_schema(schema["items"], schemas, {}, within)] * max(1, schema.get("minItems", 1))
        case "integer" | "number":
            return min(max(1, schema.get("minimum", 1)), schema.get("maximum", 2**53))
        case "boolean":
            return False
    if digits := re.fullmatch(r"\^\[0-9a-f\]\{(\d+)\}\$", schema.get("pattern", "")):
        return _hex("digits", int(digits[1]))
    return _DATE_OR_ADDRESS.get(schema.get("format", ""), "text")


def _object(schema: Doc, schemas: Mapping[str, Doc], sent: Doc, within: tuple[str, ...]) -> Doc:
    owner = within[-1] if within else ""
    known = dict(_BY_FIELD)
    for key, values in _BY_SCHEMA.items():
        known |= values if key in owner else {}
    example = {}
    for field, inner in schema.get("properties", {}).items():
        offered = [sent.get(field), *inner.get("examples", ()), known.get(field), _default(inner)]
        fitting = [value for value in offered if _fits(value, schemas.get(_name(inner), inner))]
        if fitting:
            example[field] = fitting[0]
        elif field in schema.get("required", ()) or "default" in inner:
            example[field] = of_schema(inner, schemas, {}, within)
    return example


def _default(schema: Doc) -> Any:
    """An empty list would not show what its items look like."""
    return None if schema.get("type") == "array" else schema.get("default")


def _fits(value: Any, schema: Doc) -> bool:
    """Enough to tell when a field of the same name is another kind of thing."""
    if value is None or type(value) is not _TYPES.get(schema.get("type", ""), type(value)):
        return False
    return value in schema.get("enum", [value]) and bool(re.search(schema.get("pattern", ""), str(value)))


def _name(schema: Doc) -> str:
    return str(schema.get("$ref", "")).rpartition("/")[2]
