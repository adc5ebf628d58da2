"""Whose a decision is, and whether an answer fits its options as they stand."""

from collections import Counter
from collections.abc import Iterable

from app.engine.facts.phrases import label_of, say
from app.engine.model.fields import name_key, pick
from app.engine.model.refusals import Forbidden, Illegal, Malformed
from app.engine.state.entities import Character
from app.engine.state.pending import ACCEPT, BY_DEFAULT, Ask, Choice, Decision, Offer
from app.engine.state.records import GM, TABLE, member_audience
from app.engine.state.world import World

_DETAILS = ("character", "item", "amount", "judgments")


def character_of(world: World, decision: Decision) -> Character | None:
    return world.characters[decision.character] if decision.character else None


def waits_for(world: World, decision: Decision) -> str:
    if decision.member:
        return decision.member
    character = character_of(world, decision)
    return character.owner if character and character.owner and not decision.for_gm else GM


def audience_of(world: World, decision: Decision) -> str:
    """Those who saw the roll, and always whoever must answer."""
    character = character_of(world, decision)
    if character and not character.is_open:
        return GM
    answerer = waits_for(world, decision)
    if decision.heard_by == TABLE or answerer == GM:
        return decision.heard_by
    return member_audience(answerer)


def chosen_offers(world: World, decision: Decision, ask: Ask, choice: Choice) -> list[Offer]:
    """One, unless the decision takes several."""
    fewest, most = ask.choices or (1, 1)
    field = "option" if choice.option else "options"
    named = [choice.option] if choice.option else choice.options
    if choice is BY_DEFAULT and (ask.choices or all(offer.id != ACCEPT for offer in ask.offers)):
        named = [offer.id for offer in payable(world, ask.offers)[:fewest]]
    if not fewest <= len(named) <= most:
        raise Malformed(field, say("wrong_number_of_options", fewest=fewest, most=most, exactly=fewest == most))
    offers = [_offer(world, decision, ask, typed, field) for typed in named]
    if len({offer.id for offer in offers}) < len(offers):
        raise Malformed(field, say("option_twice"))
    for needed in (needed for offer in offers for needed in offer.needs):
        if getattr(choice, needed) is None:
            raise Malformed(needed, say("option_needs", field=label_of("field", needed)))
    for detail in _DETAILS:
        if getattr(choice, detail) is not None and not any(detail in (*o.needs, *o.accepts) for o in offers):
            raise Malformed(detail, say("option_takes_no", field=label_of("field", detail)))
    return offers


def payable(world: World, offers: Iterable[Offer]) -> list[Offer]:
    """In order, each that can be paid for on top of those before it."""
    spent: Counter[tuple[str | None, str]] = Counter()
    found = []
    for offer in offers:
        total = spent.copy()
        for cost in offer.costs:
            total[cost.character, cost.resource] += cost.amount
        if all(getattr(world.characters[id] if id else world.table, key) >= n for (id, key), n in total.items()):
            spent = total
            found.append(offer)
    return found


def _offer(world: World, decision: Decision, ask: Ask, typed: str, field: str) -> Offer:
    offers = {str(offer.id): offer for offer in ask.offers}
    if name_key(typed) not in offers and name_key(typed) in decision.offered:
        raise Illegal("option_lapsed", say("option_lapsed", left=[offer.label for offer in ask.offers]), field=field)
    offer = pick(typed, offers, field, say("an_option_here"), (offer.label for offer in ask.offers))
    if decision.for_gm and not offer.suggestion and not world.caller.is_gm:
        raise Forbidden(say("gm_chooses"), code="gm_only", field=field)
    return offer
