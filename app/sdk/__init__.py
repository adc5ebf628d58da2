"""All that a game imports. Releases keep these names, as they keep the HTTP API's.

docs/adding-a-game.md teaches them, and docs/sdk.md lists them.
"""

from app.engine.commands.settings import setting
from app.engine.decisions.questions import Question
from app.engine.facts.fact import Fact, Secret, Unsaid
from app.engine.facts.phrases import Phrase, Text, gm_only, label_of, quoted, say, term
from app.engine.game import Game
from app.engine.model.edits import checked
from app.engine.model.fields import (
    MAX_AMOUNT,
    OTHER_CHARACTER,
    SOME_CHARACTER,
    Amount,
    Doc,
    Faces,
    Flag,
    Line,
    Model,
    Name,
    Nothing,
    Number,
    Score,
    Word,
    distinct,
    find_name,
    invalid,
    name_key,
    pick,
    plain_key,
    whole_or_decimal,
)
from app.engine.model.references import CharacterId, OneCharacter, OtherCharacterId, RollId, refers_to
from app.engine.model.refusals import Illegal, Malformed, NotFound, Refusal
from app.engine.model.requests import ActorRoll, RollOptions
from app.engine.model.views import Cost, DiceNeeded, RollVisibility
from app.engine.rolls.roll import Procedure, Roll
from app.engine.state.entities import Bar, Character, Encounter, Gauge, HouseRules, Member, Modifier, Table
from app.engine.state.pending import ACCEPT, Ask, Choice, Offer
from app.engine.state.ruleset import Ruleset, command

__all__ = [
    "ACCEPT",
    "MAX_AMOUNT",
    "OTHER_CHARACTER",
    "SOME_CHARACTER",
    "ActorRoll",
    "Amount",
    "Ask",
    "Bar",
    "Character",
    "CharacterId",
    "Choice",
    "Cost",
    "DiceNeeded",
    "Doc",
    "Encounter",
    "Faces",
    "Fact",
    "Flag",
    "Game",
    "Gauge",
    "HouseRules",
    "Illegal",
    "Line",
    "Malformed",
    "Member",
    "Model",
    "Modifier",
    "Name",
    "NotFound",
    "Nothing",
    "Number",
    "Offer",
    "OneCharacter",
    "OtherCharacterId",
    "Phrase",
    "Procedure",
    "Question",
    "Refusal",
    "Roll",
    "RollId",
    "RollOptions",
    "RollVisibility",
    "Ruleset",
    "Score",
    "Secret",
    "Table",
    "Text",
    "Unsaid",
    "Word",
    "checked",
    "command",
    "distinct",
    "find_name",
    "gm_only",
    "invalid",
    "label_of",
    "name_key",
    "pick",
    "plain_key",
    "quoted",
    "refers_to",
    "say",
    "setting",
    "term",
    "whole_or_decimal",
]
