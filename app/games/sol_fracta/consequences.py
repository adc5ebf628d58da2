"""The complication that a Partial Success or a Failure owes. The GM picks it; it is never random."""

from typing import ClassVar

from app.games.sol_fracta import facts
from app.games.sol_fracta.game import Game
from app.games.sol_fracta.gear import GearName
from app.games.sol_fracta.grading import ConsequenceKind
from app.games.sol_fracta.sheet import Character
from app.games.sol_fracta.vital_energy import lose_ev
from app.games.sol_fracta.wear import degrade, item_of
from app.sdk import (
    ACCEPT,
    OTHER_CHARACTER,
    Amount,
    Ask,
    CharacterId,
    Choice,
    Illegal,
    Line,
    Malformed,
    Model,
    Offer,
    Phrase,
    Question,
    Text,
    command,
    label_of,
    quoted,
    say,
)

SUGGEST = "suggest"


class NewConsequence(Model):
    kind: ConsequenceKind
    character: CharacterId | None = None
    """Whom it hits. Needed for health and gear."""
    amount: Amount | None = None
    """EV lost, or steps of wear (one unless set)."""
    item: GearName | None = None
    text: Line | None = None

    example = {"kind": "position", "character": OTHER_CHARACTER, "text": "The raiders close in"}


_OFFERS = (
    Offer(ACCEPT, say("waive_it")),
    Offer(ConsequenceKind.HEALTH, say("to_health"), needs=["amount"], accepts=["character", "text"]),
    Offer(ConsequenceKind.GEAR, say("to_gear"), needs=["item"], accepts=["character", "amount", "text"]),
    Offer(ConsequenceKind.POSITION, say("to_position"), accepts=["character", "text"]),
    Offer(ConsequenceKind.SETTING, say("to_the_setting"), accepts=["character", "text"]),
    Offer(ConsequenceKind.WHAT_COMES_NEXT, say("to_what_comes_next"), accepts=["character", "text"]),
    Offer(SUGGEST, say("suggest_one"), needs=["text"], suggestion=True),
)


class Consequence(Question):
    kind: ClassVar[str] = "consequence"
    for_gm: ClassVar[bool] = True
    watches: ClassVar[bool] = False

    cause: Text
    # Whom an indirect hit was aimed at. It falls on them unless the GM says otherwise.
    victim: str | None = None
    suggestion: str | None = None

    def ask(self, game: Game, character: Character) -> Ask:
        owed_for = self._owed_for(game, character)
        hit = self._hit(game, character).id if game.revision >= 3 else None
        offers = [offer._replace(item_of=hit) if "item" in offer.needs else offer for offer in _OFFERS]
        return Ask(say("consequence_prompt", owed_for=owed_for, suggestion=self.suggestion), offers)

    def is_owed_by(self, character: str, whose: str | None) -> bool:
        return character in (whose, self.victim)

    def _hit(self, game: Game, character: Character) -> Character:
        return (game.characters.get(self.victim) if self.victim else None) or character

    def _owed_for(self, game: Game, character: Character) -> Phrase:
        victim = game.characters.get(self.victim) if self.victim else None
        return say("owed_for", cause=self.cause, character=character, victim=victim)

    def answer(self, game: Game, character: Character, choice: Choice) -> None:
        if choice.option == SUGGEST:
            self.suggestion = choice.text
            game.record(facts.ConsequenceSuggested(game.caller, quoted(choice.text)))
        elif choice.option == ACCEPT:
            game.record(facts.ConsequenceWaived(self._owed_for(game, character)))
        else:
            victim = game.character(choice.character) if choice.character else self._hit(game, character)
            _befall(game, ConsequenceKind(choice.option), victim, choice)


@command("POST consequences", who="gm")
def add_consequence(game: Game, request: NewConsequence) -> None:
    """Add a consequence that no roll owes

    For one more on top of return damage, say. An owed one is answered as a decision.
    """
    needs = {ConsequenceKind.HEALTH: ("character", "amount"), ConsequenceKind.GEAR: ("character", "item")}
    for field in needs.get(request.kind, ()):
        if getattr(request, field) is None:
            raise Malformed(field, say("consequence_needs", field=label_of("field", field)))
    _befall(game, request.kind, game.character(request.character) if request.character else None, request)


def _befall(game: Game, kind: ConsequenceKind, victim: Character | None, said: Choice | NewConsequence) -> None:
    if said.amount == 0:
        raise Malformed("amount", say("consequence_costs_nothing"))
    game.record(facts.ConsequenceBefalls(victim, kind, quoted(said.text)))
    if victim and kind is ConsequenceKind.HEALTH:
        # The GM has picked health over gear, so armor does not turn it into wear.
        lose_ev(game, victim, said.amount or 0)
    elif victim and kind is ConsequenceKind.GEAR:
        wear_down(game, victim, said.item or "", said.amount or 1)


def wear_down(game: Game, owner: Character, typed: str, steps: int) -> None:
    item = item_of(owner, typed)
    if not item.nd:
        raise Illegal("destroyed", say("already_destroyed", item=item), field="item")
    degrade(game, owner, item, steps)
