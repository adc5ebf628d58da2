"""Astral Essence: the table's point, spent out loud and honoured without a roll."""

from typing import ClassVar

from app.games.sol_fracta import facts
from app.games.sol_fracta.cycles import end_cycle
from app.games.sol_fracta.game import Game
from app.games.sol_fracta.gm_tools import damage
from app.games.sol_fracta.sheet import Character
from app.games.sol_fracta.table import AstralUse
from app.games.sol_fracta.vital_energy import ONE_EA, NearDeath, cancel_wound, withdraw_unaffordable
from app.sdk import (
    ACCEPT,
    MAX_AMOUNT,
    SOME_CHARACTER,
    Ask,
    CharacterId,
    Choice,
    Flag,
    Illegal,
    Line,
    Malformed,
    Model,
    Offer,
    Question,
    command,
    quoted,
    say,
)
from app.sdk.kits import pools, second_chance


class Astral(Model):
    use: AstralUse
    character: CharacterId | None = None
    """One's own PC. Déjà vu and Near-Death need it."""
    text: Line | None = None
    """What the player says, for the log."""
    cascade: Flag | None = None
    """For Déjà vu: also take back the later entries that stand in the way."""
    undoes: second_chance.Undoes = None
    """For Déjà vu: the `seq`s of the preview's `takes_back`. If they have changed since, the answer is 409."""

    example = {"use": "flashback", "character": SOME_CHARACTER, "text": "I bribed the guard last night"}


class Flashback(Question):
    kind: ClassVar[str] = "flashback"
    for_gm: ClassVar[bool] = True
    watches: ClassVar[bool] = False

    text: str | None = None

    def ask(self, game: Game, character: Character | None) -> Ask:
        needs, accepts = ([], ["character"]) if character else (["character"], [])
        grant = Offer("grant_advantage", say("grant_advantage"), needs=needs, accepts=accepts)
        prompt = say("flashback_prompt", character=character, quotation=quoted(self.text))
        return Ask(prompt, [Offer(ACCEPT, say("story_is_enough")), grant])

    def answer(self, game: Game, character: Character | None, choice: Choice) -> None:
        favoured = game.character(choice.character) if choice.character else character
        if choice.option == ACCEPT or favoured is None:
            game.record(facts.FlashbackStands())
            return
        _require_pc(favoured)
        favoured.flashback_advantages = min(favoured.flashback_advantages + 1, MAX_AMOUNT)
        game.record(facts.FlashbackGivesAdvantage(favoured))


@command("POST resources/astral", preview=True)
def spend_astral_essence(game: Game, request: Astral) -> None:
    """Spend the table's Astral Essence

    Any player may, and nobody approves it. Déjà vu takes back the character's latest roll of this cycle, or direct
    damage to them. Near-Death cancels a Wound of this cycle, or else drops the character to 0 EV without one.
    The others are logged.
    """
    character = game.actor(request.character, "character") if request.character else None
    if character:
        _require_pc(character)
    elif request.use in (AstralUse.DEJA_VU, AstralUse.NEAR_DEATH):
        raise Malformed("character", say("use_needs_a_character", use=request.use))
    if (request.cascade or request.undoes) and request.use is not AstralUse.DEJA_VU:
        raise Malformed("cascade" if request.cascade else "undoes", say("only_deja_vu_cascades"))
    if character and request.use is AstralUse.NEAR_DEATH and (offered := game.decisions.open(NearDeath, character)):
        # As the answer to the offer, it belongs to the roll that Wounded, and is taken back with it.
        offered[-1].answer(Choice(NearDeath.kind, text=request.text))
        return
    game.pay(ONE_EA)
    game.record(facts.AstralEssenceSpent(character or game.caller, request.use, quoted(request.text)))
    if request.use is AstralUse.FLASHBACK:
        game.ask(Flashback(text=request.text), character)
    elif character and request.use is AstralUse.DEJA_VU:
        _deja_vu(game, character, request)
    elif character and request.use is AstralUse.NEAR_DEATH and character.fresh_wounds:
        cancel_wound(game, character)
    elif character and request.use is AstralUse.NEAR_DEATH:
        _drop_unwounded(game, character)
    withdraw_unaffordable(game)


def _deja_vu(game: Game, character: Character, request: Astral) -> None:
    if game.revision < 2:
        # It took any roll, of any cycle, and never direct damage.
        game.rolls.take_back_latest(character)
        game.record(facts.RollNeverHappened(character))
    elif not second_chance.take_back_latest(
        game,
        character,
        since=end_cycle.name,
        commands=[damage.name],
        cascade=bool(request.cascade),
        undoes=request.undoes,
    ):
        raise Illegal("no_roll", say("nothing_to_relive", character=character))


def _drop_unwounded(game: Game, character: Character) -> None:
    if not character.ev:
        raise Illegal("no_fresh_wound", say("no_fresh_wound", character=character))
    pools.lose(game, character, "ev", character.ev)
    game.record(facts.DropsUnwounded(character))


def _require_pc(character: Character) -> None:
    if not character.is_pc:
        raise Illegal("not_a_pc", say("not_a_pc", character=character), field="character")
