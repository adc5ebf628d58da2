"""`ask_gm`: a player declares a roll, the GM judges it, and it comes back to the player as a roll request."""

from typing import Any, ClassVar

from app.dice.draw import ScriptedDraw
from app.engine.commands.roll_requests import (
    JUDGMENT,
    RequestedRoll,
    RollRequest,
    announce,
    require_room_for_requests,
    roll_command,
)
from app.engine.commands.settings import choices_in_words
from app.engine.decisions.questions import Question
from app.engine.facts.fact import Fact
from app.engine.facts.phrases import Phrase, label_of, quoted, say
from app.engine.game import Game, run_of
from app.engine.model.edits import checked
from app.engine.model.fields import Doc, pick
from app.engine.model.refusals import Illegal, Malformed, Refusal
from app.engine.model.requests import ActorRoll
from app.engine.rolls.dealer import Dealer
from app.engine.rolls.rolling import a_roll
from app.engine.rolls.run import Run
from app.engine.secrecy.subjects import names_the_hidden
from app.engine.state.entities import Character
from app.engine.state.pending import ACCEPT, Ask, Choice, Offer
from app.engine.state.records import TABLE
from app.engine.state.ruleset import Command, Ruleset

REFUSE, WITHDRAW = "refuse", "withdraw"
_NOT_CHOICES = {"actor", "ask_gm"}


class RollRefused(Fact):
    character: Character
    roll: Phrase
    reason: Phrase


class RollWithdrawn(Fact):
    character: Character
    roll: Phrase


class Judgment(Question):
    kind: ClassVar[str] = JUDGMENT
    for_gm: ClassVar[bool] = True

    command: str
    # The player's choices.
    given: dict[str, Any]
    withdrawn: bool = False

    def ask(self, game: Game[Any, Any, Any, Any], character: Character) -> Ask | None:
        if self.withdrawn:
            return None
        run = run_of(game)
        terms = choices_in_words(run, roll_command(run, self.command).request, self.given, character)
        label = quoted(self.given.get("label"))
        prompt = say("judgment_asked", character=character, roll=a_roll(self.command), terms=terms, label=label)
        offers = [
            Offer(ACCEPT, say("allow_the_roll"), accepts=["judgments"]),
            Offer(REFUSE, say("refuse_the_roll"), accepts=["text"]),
            Offer(WITHDRAW, say("withdraw_the_roll"), suggestion=True),
        ]
        named = {"command": self.command, "given": self.given}
        return Ask(prompt, offers, (named, named))

    def answer(self, game: Game[Any, Any, Any, Any], character: Character, choice: Choice) -> None:
        if choice.option == WITHDRAW:
            self.withdrawn = True
            game.record(RollWithdrawn(character, a_roll(self.command)))
        elif choice.option == REFUSE:
            game.record(RollRefused(character, a_roll(self.command), quoted(choice.text)))
        else:
            _allow(run_of(game), self, character, choice.judgments or {})


def ask_gm(run: Run, command: Command, request: ActorRoll) -> None:
    """In place of the command's own handler."""
    asked = roll_command(run, request.stands_for(command.name))
    if not command.rolls or asked.subject:
        raise Malformed("ask_gm", say("nothing_to_judge"))
    if request.request or request.dice:
        field = "request" if request.request else "dice"
        raise Malformed(field, say("not_with_ask_gm", field=label_of("field", field)))
    actor = run.actor(request.actor)
    unsaid = {*_NOT_CHOICES, *request.implied()}
    choices = request.model_dump(mode="json", exclude_none=True, exclude_defaults=True, exclude=unsaid)
    # With the sender's own rights, since the roll request will vouch for all that they chose.
    if refusal := _trial(run, command, request, None):
        is_left_to_the_gm = refusal.code == "gm_judgment" or refusal.field in _judgeable(run.rules, asked)
        if refusal.field in choices or not is_left_to_the_gm:
            raise refusal
    _require_no_hidden_target(run, actor, choices)
    require_room_for_requests(run, [actor.id])
    announce(run, Judgment(command=asked.name, given=choices), actor, request.visibility)


def _allow(run: Run, asked: Judgment, character: Character, sent: Doc) -> None:
    command = roll_command(run, asked.command)
    known = {name: name for name in _judgeable(run.rules, command)}
    what = say("a_judgment_on", roll=a_roll(command.name))
    labels = [label_of("field", name) for name in known]
    judgments = {pick(typed, known, f"judgments.{typed}", what, labels): value for typed, value in sent.items()}
    request = checked(command.request, asked.given | judgments | {"actor": character.id}, within="judgments")
    given = request.model_dump(mode="json", exclude_none=True, exclude_unset=True, exclude=_NOT_CHOICES)
    # What only stands in the way for now, such as another roll that is open, is the player's to wait for.
    refusal = _trial(run, command, request, given)
    unjudged = checked(command.request, asked.given | {"actor": character.id})
    if refusal and (
        isinstance(refusal, Malformed) or refusal.field in judgments or not _trial(run, command, unjudged, asked.given)
    ):
        refusal.field = refusal.field and f"judgments.{refusal.field}"
        raise refusal
    _require_no_hidden_target(run, character, {field: given.get(field) for field in judgments})
    question = RequestedRoll(id=run.new_id("request"), command=command.name, given=given, judged=True)
    with run.speaking(None, TABLE):
        announce(run, question, character, given.get("visibility"))


def _judgeable(rules: Ruleset, command: Command) -> list[str]:
    """The roll's judgments, and whatever else the GM could set in a roll request for it."""
    model = command.request
    requests = [known.request for known in rules.commands if issubclass(known.request, RollRequest)]
    settable = set(RollRequest.model_fields).union(*(request.model_fields for request in requests))
    return [field for field in model.model_fields if field in {*settable, *model.judgments, *model.judged_by_handler}]


def _trial(run: Run, command: Command, request: Any, given: Doc | None) -> Refusal | None:
    """Declares the roll on a copy that is thrown away.

    An audit leaves this out. It changes nothing, and may read secrets that would keep a player from checking the entry.
    """
    if not run.is_live:
        return None
    copy = Run(run.rules, run.before.source, run.moment, Dealer(ScriptedDraw()))
    # As a preview, so that no refusal turns on a secret effect.
    copy.game, copy.questions, copy.is_preview = Game(copy), run.questions, True
    copy.subject, copy.judgments, copy.given = run.subject, request.judgments, given
    try:
        command.handler(copy.game, request)
    except Refusal as refusal:
        return refusal
    return None


def _require_no_hidden_target(run: Run, actor: Character, fields: Doc) -> None:
    """Players read the choices of a character whose sheet they see."""
    named = {field: value for field, value in fields.items() if field not in ("label", "metadata")}
    if run.caller.is_gm and actor.is_open and names_the_hidden(run, named):
        raise Illegal("target_hidden", say("target_hidden"), field="target")
