"""What the server's games are, for a client that builds its forms from the answer."""

from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response

from app.engine.commands.editing import Right
from app.engine.commands.registry import commands_of, entry_types
from app.engine.commands.rights import rights_of
from app.engine.model.fields import Doc, name_key
from app.engine.model.refusals import Malformed, NotFound
from app.engine.model.views import View
from app.engine.play.labelling import described, labels_of
from app.engine.play.vocabulary import event_types
from app.engine.rolls.rolling import procedures_of
from app.engine.state.entities import default_house_rules
from app.engine.state.ruleset import Command, Ruleset
from app.http import headers
from app.http.conditional import CONDITIONAL, PARAMETERS, RESPONSES, Fixed
from app.http.dependencies import RollbookDep
from app.http.openapi import standalone_schema
from app.http.problems import documented
from app.http.routing import Route
from app.routers.paging import page_of
from app.text.translator import Translator, core_wording


class GameSummary(View):
    id: str
    name: str
    description: str
    rules_version: int
    labels: dict[str, str]
    """Words for people, in the language of `Accept-Language`. In the list of games it has only `game.description`.
    A game's own has `command.NAME`, `field.NAME`, `hint.NAME`, `value.DEF.VALUE`, `outcome.X`, `status.X`,
    `purpose.X`, `resource.KEY`, `key.X` and `entry.TYPE`. Look first for `field.OWNER.NAME`, `hint.OWNER.NAME` and
    `value.OWNER.NAME.VALUE`, where OWNER is a command or one of its `$defs`."""


class GameCommand(View):
    name: str
    """Also the `type` of its log entries."""
    method: str
    path: str
    preview_path: str | None = None
    summary: str
    gm_only: bool
    judgments: list[str]
    """The fields that only the GM or a trusted player may set. On a sheet, that is once it has been made."""
    gm_fields: list[str]
    """Those that no player may set, for an approved character of their own. A player's new one has the `kind` `pc`."""
    draft_fields: list[str]
    """Those of `gm_fields` and `judgments` that any owner may set while their character is `unapproved`."""
    gm_once_approved: bool | None = None
    """Set if no player may use it on an approved character."""
    trusted_once_approved: bool | None = None
    """Set if only the GM or a trusted player may. So it is with a `PUT` that adds an item, if it has `judgments`."""
    request_schema: dict[str, Any]
    """JSON Schema. A string that names something has `x-refers-to`: `character`, `member`, `encounter`, `turn`,
    `roll`, `effect`, `request`, `resource` or `item` (one of the acting character's), or `sheet/FIELD`
    (a key or an id there). An `item` may have `x-among`: the sheet's `list` that it must be in, and `where`, the
    values that it must have there. For a `character`, `x-among` may have `except: actor`."""
    example: dict[str, Any]


class GameResource(View):
    key: str
    label: str
    holder: str
    """`character` or `table`."""


class HouseRule(View):
    name: str
    description: str
    default: Any
    """As `edit_house_rules` takes it: a string, a number or a boolean."""
    values: list[Any]
    """Empty when it takes any name, or any number within bounds."""


class Ruling(View):
    name: str
    text: str


class Game(GameSummary):
    commands: list[GameCommand]
    resources: list[GameResource]
    outcomes: list[str]
    statuses: list[str]
    out_statuses: list[str]
    """Those with which a character is out of the fight, and no sensible target for an attack."""
    rolls_under: bool
    """Whether a low roll is good."""
    roll_kinds: list[str]
    entry_types: list[str]
    event_types: list[str]
    languages: list[str]
    """For `Accept-Language`, and a webhook's `language`."""
    house_rules: list[HouseRule]
    rulings: list[Ruling]
    samples: list[dict[str, Any]]
    """Ready-made characters, each a body for `create_character`."""


router = APIRouter(prefix="/v1/games", tags=["games"], route_class=Route, responses=documented())


@router.get("", response_model=page_of(GameSummary), **CONDITIONAL)
async def list_games(request: Request, rollbook: RollbookDep) -> Response:
    """The games that this server runs."""
    language = core_wording().translator(headers.languages(request)).language
    items = [
        _summary(rules, described(rules, rules.wording.translator([language]))) for rules in rollbook.games.values()
    ]
    return Fixed({"items": [item.doc() for item in items]}, language).answer(request)


@router.get(
    "/{game}", response_model=Game, responses=documented(NotFound, Malformed) | RESPONSES, openapi_extra=PARAMETERS
)
def get_game(request: Request, rollbook: RollbookDep, game: str) -> Response:
    """Its commands with their paths and schemas, and the values of the answers' open enums."""
    games = rollbook.games
    rules = next((rules for rules in games.values() if name_key(rules.id) == name_key(game)), None)
    if rules is None:
        raise NotFound(f"There is no such game. Known: {', '.join(games)}.")
    return _answer(rules, rules.wording.translator(headers.languages(request))).answer(request)


@cache
def _answer(rules: Ruleset, translator: Translator) -> Fixed:
    return Fixed(describe(rules, translator).doc(), translator.language)


def describe(rules: Ruleset, translator: Translator) -> Game:
    commands = commands_of(rules)
    return Game(
        **dict(_summary(rules, labels_of(rules, translator))),
        commands=[_command(rules, command) for command in commands.values() if command.creates != "campaign"],
        resources=_resources(rules),
        outcomes=list(rules.outcomes),
        statuses=list(rules.statuses),
        out_statuses=list(rules.out_statuses),
        rolls_under=rules.rolls_under,
        roll_kinds=[procedure.kind for procedure in procedures_of(rules)],
        entry_types=entry_types(rules),
        event_types=event_types(rules),
        languages=list(rules.wording.translators),
        house_rules=_house_rules(rules),
        rulings=[Ruling(name=name, text=text) for name, text in rules.rulings.items()],
        samples=list(rules.samples),
    )


def _summary(rules: Ruleset, labels: dict[str, str]) -> GameSummary:
    return GameSummary(
        id=rules.id, name=rules.name, description=rules.description, rules_version=rules.version, labels=labels
    )


def _resources(rules: Ruleset) -> list[GameResource]:
    english = rules.wording.english
    return [
        GameResource(key=bar.key, label=bar.label or english.text({"key": f"resource.{bar.key}"}), holder=name)
        for name, holder in (("table", rules.table), ("character", rules.character))
        for bar in holder.bars
    ]


def _command(rules: Ruleset, command: Command) -> GameCommand:
    path, rights = rules.path_of(command), rights_of(rules, command)
    return GameCommand(
        name=command.name,
        method=command.method,
        path=path,
        preview_path=f"{path}/preview" if command.has_preview else None,
        summary=command.description.partition("\n")[0],
        gm_only=command.who == "gm",
        judgments=list(rights.judgments),
        gm_fields=list(rights.gm_fields),
        draft_fields=list(rights.draft_fields),
        gm_once_approved=rights.once_approved is Right.GM or None,
        trusted_once_approved=rights.once_approved is Right.JUDGE or None,
        request_schema=standalone_schema(command.request),
        example=command.request.example,
    )


def _house_rules(rules: Ruleset) -> list[HouseRule]:
    schema, defaults = standalone_schema(rules.house_rules), default_house_rules(rules.house_rules, rules.revision)

    def values(field: Doc) -> list[Any]:
        if "$ref" in field:
            return list(schema["$defs"][field["$ref"].rpartition("/")[2]]["enum"])
        if "multipleOf" in field:
            return list(range(field["minimum"], field["maximum"] + 1, field["multipleOf"]))
        return [False, True] if field["type"] == "boolean" else []

    return [
        HouseRule(name=name, description=field.get("description", ""), default=defaults[name], values=values(field))
        for name, field in schema["properties"].items()
    ]
