"""The GM's judgments of a declared action, which outlast the player's second thoughts."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from app.games.sol_fracta import facts
from app.games.sol_fracta.action import Difficulty
from app.games.sol_fracta.effect_terms import Count, DamageDice
from app.games.sol_fracta.encounter import Declared
from app.games.sol_fracta.exchanges import REQUESTS, RollKind, prepare_again
from app.games.sol_fracta.game import Game
from app.games.sol_fracta.gear import GearKind
from app.games.sol_fracta.ranges import Zone
from app.games.sol_fracta.sheet import Character
from app.games.sol_fracta.wear import item_of
from app.sdk import (
    SOME_CHARACTER,
    CharacterId,
    Doc,
    Fact,
    Flag,
    Illegal,
    Malformed,
    Model,
    Name,
    Phrase,
    Refusal,
    command,
    label_of,
    pick,
    say,
    setting,
)
from app.sdk.kits import roll_requests, roster


class Judgment(Model):
    """Each field is as the declared roll takes it. What is left out stays as it is."""

    actor: CharacterId
    difficulty: Difficulty | None = None
    advantage: Count | None = None
    disadvantage: Count | None = None
    gear_suits: Flag | None = None
    """False strikes the gear that the player named."""
    range: Zone | None = None
    surprise: Flag | None = None
    helpless: Flag | None = None
    damage_dice: DamageDice | None = None
    has_resource: Flag | None = None
    clear: Annotated[list[Name], Field(max_length=20)] = []
    """Judgments to lift."""

    example = {"actor": SOME_CHARACTER, "difficulty": -1}


@command("POST encounters/{encounter_id}/judge", who="gm", in_the_open=True)
def judge(game: Game, request: Judgment) -> None:
    """Judge a declared action

    The player's own choices stay. The judgments hold when the exchange resolves, even if the player declares
    the same action again.
    """
    encounter = roster.in_path(game)
    actor = roster.participant(game, encounter, request.actor, "actor")
    declared = encounter.declared.get(actor.id)
    if declared is None:
        raise Illegal("nothing_declared", say("has_declared_nothing", actor=actor), field="actor")
    judgeable = {field: field for field in _judgeable(declared)}
    labels = [label_of("field", name) for name in judgeable]
    lifted = [pick(typed, judgeable, "clear", say("a_judgment_of_this_roll"), labels) for typed in request.clear]
    judgments = request.model_dump(mode="json", exclude_none=True, exclude={"actor", "clear"})
    for field in judgments:
        if field not in judgeable:
            raise Malformed(field, say("roll_takes_no", field=label_of("field", field)))
    if not (judgments or lifted):
        raise Malformed("body", say("give_a_judgment"))
    declared.judged = [field for field in _judged(declared) if field not in lifted]
    declared.fields = {field: value for field, value in declared.fields.items() if field not in lifted}
    _impose(declared, judgments)
    target = target_of(game, declared)
    with game.rehearsal(*filter(None, (actor, target))):
        prepare_again(game, declared, actor, {})
    game.record(facts.ActionJudged(actor, declared.command, target, in_words(declared, declared.judged)))


def carry_over(game: Game, earlier: Declared | None, declared: Declared, actor: Character) -> list[Fact]:
    """Gives a new declaration the GM's judgments of the one that it replaces. Returns what there is to tell."""
    from_gm = declared.fields if game.caller.is_gm else declared.given
    declared.judged = [field for field in _judgeable(declared) if field in from_gm and field in declared.fields]
    if earlier is None:
        return []
    standing = [field for field in _judged(earlier) if field not in declared.judged]
    kept = [field for field in standing if _still_applies(field, earlier, declared, actor)]
    dropped = [field for field in standing if field not in kept]
    _impose(declared, {field: earlier.fields[field] for field in kept})
    if kept:
        roll_requests.resume(game, [*declared.given, *kept])
    target = target_of(game, earlier)
    return [
        *([facts.JudgmentsKept(in_words(earlier, kept), target)] if kept else []),
        *([facts.JudgmentsDropped(in_words(earlier, dropped), target)] if dropped else []),
    ]


def _still_applies(field: str, earlier: Declared, declared: Declared, actor: Character) -> bool:
    if (earlier.command, earlier.fields.get("target")) != (declared.command, declared.fields.get("target")):
        return False
    return field != "gear_suits" or _gear_in(earlier, actor) == _gear_in(declared, actor)


def _gear_in(declared: Declared, actor: Character) -> str | None:
    """What `gear_suits` would strike. Its id, since one item can be named in several ways."""
    typed: str | None = declared.fields.get("gear")
    if typed is None and declared.command == RollKind.ATTACK:
        weapons = declared.fields.get("weapons", [weapon.key for weapon in actor.intact(GearKind.WEAPON)])
        typed = next(iter(weapons), None)
    try:
        return typed and item_of(actor, typed).key
    except Refusal:
        return typed


def _impose(declared: Declared, judgments: Doc) -> None:
    declared.fields |= judgments
    declared.judged = [field for field in _judgeable(declared) if field in (*(declared.judged or ()), *judgments)]
    if declared.fields.get("gear_suits") is False and "has_resource" not in declared.judged:
        # The player's claim to one rested on that gear.
        declared.fields.pop("has_resource", None)


def _judgeable(declared: Declared) -> list[str]:
    model = REQUESTS[declared.command]
    return [*model.judgments, *model.judged_by_handler]


def _judged(declared: Declared) -> list[str]:
    if declared.judged is None:
        return [field for field in REQUESTS[declared.command].judgments if field in declared.fields]
    return declared.judged


def target_of(game: Game, declared: Declared) -> Character | None:
    return game.characters[declared.fields["target"]] if "target" in declared.fields else None


def in_words(declared: Declared, fields: Iterable[str]) -> list[Phrase]:
    return [setting(REQUESTS[declared.command], field, declared.fields[field]) for field in fields]
