"""A character's numbers as they stand, with the effects on it."""

from app.games.surge_d20.attributes import DEFENSE, Attribute, attribute_in_words, attribute_label, attribute_name
from app.games.surge_d20.effect_terms import EffectTerms
from app.games.surge_d20.game import Game, fight_of
from app.games.surge_d20.sheet import Character
from app.sdk import Malformed, Modifier, Text, name_key, pick, plain_key, say
from app.sdk.kits import effects


def attribute_of(character: Character, typed: str, field: str = "attribute") -> str:
    known = {name: name for name in character.attributes}
    try:
        names = (attribute_in_words(name) or name for name in known)
        return pick(attribute_name(typed), known, field, say("one_of_the_attributes", character=character), names)
    except Malformed:
        if translated := Attribute.meant_by(typed):
            return translated
        raise


def _spelled(game: Game, character: Character, name: str) -> str:
    """As the sheet has it, if it does."""
    key, own = name_key(attribute_name(name)), character.attributes
    if key == DEFENSE or key in own:
        return key
    alike = [typed for typed in own if name_key(typed) == key]
    # Revision 1 told names apart by their accents.
    if not alike and game.revision >= 2:
        alike = [typed for typed in (*own, DEFENSE) if plain_key(typed) == plain_key(key)]
        alike = alike or [Attribute.meant_by(name) or name]
    # An ambiguous name is not refused, since dice may have been thrown by now.
    return alike[0] if len(alike) == 1 else name


def _parts(game: Game, character: Character, name: str, secret_effects: bool = True) -> list[tuple[Text, int]]:
    spelled = _spelled(game, character, name)
    base = character.defense if spelled == DEFENSE else character.attributes.get(spelled, 0)
    found = [(attribute_label(spelled), base)]
    fight = fight_of(game, character)
    # An encounter from revision 1 holds its effects itself, until its turn next passes.
    for timer in fight.effects if fight and not fight.on_targets else ():
        if timer.target == character.id:
            found += [(timer.name, value) for value in _added_by(game, character, timer, spelled)]
    for effect in effects.on(game, character):
        if secret_effects or not effect.visibility:
            found += [(effects.applied(game, effect), value) for value in _added_by(game, character, effect, spelled)]
    return found


def _added_by(game: Game, character: Character, effect: EffectTerms, spelled: str) -> list[int]:
    key = name_key(spelled)
    return [value for of, value in effect.modifiers.items() if name_key(_spelled(game, character, of)) == key]


def terms(game: Game, character: Character, name: str) -> list[Modifier]:
    """An attribute, or Defense, and what each effect adds to it. One that the sheet lacks is 0."""
    return [Modifier(label=label, value=value) for label, value in _parts(game, character, name)]


def score(game: Game, character: Character, name: str, *, secret_effects: bool = True) -> int:
    return sum(value for _, value in _parts(game, character, name, secret_effects))
