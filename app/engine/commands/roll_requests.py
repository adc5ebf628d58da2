"""What a player may not decide alone, and the roll requests by which the GM decides it for them."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, cast

from pydantic import Field, ValidationError

from app.engine.commands.settings import choices_in_words
from app.engine.decisions.questions import Question, ask, close, open_decisions, question_of
from app.engine.facts.fact import Fact
from app.engine.facts.phrases import Text, gm_only, label_of, quoted, say, term
from app.engine.game import Game, run_of
from app.engine.model.edits import checked
from app.engine.model.fields import Doc, Line, Model, pick, plain_key
from app.engine.model.pacing import give_way
from app.engine.model.references import CharacterId
from app.engine.model.refusals import Illegal, Invalid, Malformed, NotFound
from app.engine.model.requests import ActorRoll
from app.engine.model.views import RollVisibility
from app.engine.rolls.physical_dice import PhysicalDice
from app.engine.rolls.rolling import a_roll
from app.engine.rolls.run import Run
from app.engine.state.entities import Character
from app.engine.state.pending import ACCEPT, Ask, Choice, Offer
from app.engine.state.records import GM, TABLE, Record, member_audience
from app.engine.state.ruleset import Command
from app.engine.state.story import Told
from app.engine.state.world import unapproved

DECLINE = "decline"
# The kind of decision by which a player asks for a roll request.
JUDGMENT = "judgment"
# Open at once: requests to one character, and decisions of any kind in a campaign.
MAX_REQUESTS = 50
MAX_DECISIONS = 1_000
# Ids mean nothing to people, and the label has a place of its own.
_UNSAID = ("label", "target", "against")
# How a roll is sent, and not what is attempted.
_NEVER_JUDGED = {"actor", "request", "ask_gm", "dice", "label", "metadata", "pause"}


class RollRequest(Model):
    """A game's roll request adds `command`, naming one that rolls, and the fields the GM may set."""

    characters: Annotated[list[CharacterId], Field(min_length=1, max_length=50)]
    label: Line | None = None
    """What the roll is for."""
    visibility: RollVisibility | None = None
    """Of the rolls that answer it. With `gm` they are blind, and the players do not see the judgments."""


class RollDeclined(Fact):
    character: Character


class RequestedRoll(Question):
    kind: ClassVar[str] = "roll_request"

    id: str
    command: str
    given: dict[str, Any]
    # Set if the player asked for it. `given` then holds their choices too, and they can add no others.
    judged: bool | None = None

    def ask(self, game: Game[Any, Any, Any, Any], character: Character) -> Ask:
        model, known = self._model(game), self._known(game)
        offers = [Offer(DECLINE, say("do_not_roll"), warnings=self.risks_of_declining(game))]
        if _is_complete(model, self.given | {"actor": character.id}):
            offers.insert(0, Offer(ACCEPT, say("roll_as_asked"), accepts=["dice"]))
        named: Doc = {"request": self.id, "command": self.command}
        said = known if self.judged else {field: value for field, value in known.items() if field not in _UNSAID}
        prompt = say(
            "roll_judged" if self.judged else "roll_requested",
            character=character,
            roll=a_roll(self.command),
            terms=choices_in_words(run_of(game), model, said, character if self.judged else None),
            label=quoted(self.given.get("label")),
        )
        return Ask(prompt, offers, (named | {"given": self.given}, named | {"given": known}))

    def risks_of_declining(self, game: Game[Any, Any, Any, Any]) -> Sequence[Text]:
        return self._model(game).warnings_of_declining(game, self._known(game))

    def answer(self, game: Game[Any, Any, Any, Any], character: Character, choice: Choice) -> None:
        if choice.option == DECLINE:
            game.record(RollDeclined(character))
            if not game.caller.is_gm:
                self._model(game).after_declining(game, character, self.given)
            return
        run = run_of(game)
        command, run.given = roll_command(run, self.command), self.given
        command.handler(game, checked(command.request, self.given | {"actor": character.id}))

    def _known(self, game: Game[Any, Any, Any, Any]) -> Doc:
        """What the player sees of `given`."""
        unseen = self._model(game).judgments if self.given.get("visibility") == RollVisibility.GM else ()
        return {field: value for field, value in self.given.items() if field not in unseen}

    def _model(self, game: Game[Any, Any, Any, Any]) -> type[ActorRoll]:
        return cast(type[ActorRoll], roll_command(run_of(game), self.command).request)


def request_roll(run: Run, request: RollRequest) -> None:
    given = request.doc()
    ids, name = given.pop("characters"), given.pop("command")
    model = roll_command(run, name).request
    for field in given:
        if field not in model.model_fields:
            raise Malformed(field, say("roll_takes_no", field=label_of("field", field)))
    _is_complete(model, given | {"actor": ids[0]})
    if len(set(ids)) < len(ids):
        raise Malformed("characters", say("listed_twice"))
    if "target" in given and run.character(given["target"], "target").is_hidden:
        raise Illegal("target_hidden", say("target_hidden"), field="target")
    require_room_for_requests(run, ids)
    question = RequestedRoll(id=run.new_id("request"), command=name, given=given)
    for id in ids:
        give_way()
        announce(run, question, run.character(id, "characters"), request.visibility)


def announce(run: Run, question: Question, character: Character, visibility: str | None) -> None:
    """Asks it, and tells its prompt to those who will know of a roll of that visibility."""
    if character.unapproved:
        raise unapproved(character)
    secret = visibility not in (None, RollVisibility.PUBLIC)
    decision = ask(run, question, character)
    if secret:
        decision.heard_by = member_audience(character.owner) if character.owner else GM
    said = decision.ask.prompt if character.is_open else gm_only(decision.ask.prompt)
    run.story.told.append(Told(decision.heard_by if secret else TABLE, said))


def require_room_for_requests(run: Run, characters: Sequence[str]) -> None:
    """`characters` has an id for each request that is to be opened."""
    if not (characters and run.is_live):
        return
    source = run.before.source
    if source.count("decision") + len(characters) > MAX_DECISIONS:
        raise Illegal("too_many_roll_requests", say("too_many_decisions", limit=MAX_DECISIONS))
    for id, more in Counter(characters).items():
        if sum(map(is_request, source.watching(id))) + more > MAX_REQUESTS:
            detail = say("too_many_requests_open", character=run.character(id, "characters"), limit=MAX_REQUESTS)
            raise Illegal("too_many_roll_requests", detail)


def is_request(record: Record) -> bool:
    return record.kind == "decision" and record.full["kind"] in (RequestedRoll.kind, JUDGMENT)


def authorise(run: Run, command: Command, request: Model) -> Model:
    """Checks a request's dice and judgments, and returns it with those of its roll request."""
    if faces := getattr(request, "dice", None):
        run.require_physical_dice("dice")
        run.physical_dice = PhysicalDice(faces)
    if isinstance(request, ActorRoll) and request.request:
        run.given = _take_request(run, command, request)
    elif isinstance(request, ActorRoll) and not run.caller.is_gm and command.rolls:
        _require_none_judged(run, command, request)
    given = run.given or {}
    if not given and request.model_fields_set.isdisjoint(request.judgments):
        return request
    sent = request.model_dump(mode="json", exclude_none=True, exclude_defaults=True)
    for field in request.judgments:
        if field in sent:
            run.require_judge(field)
    if not given:
        return request
    blind = given.get("visibility") == RollVisibility.GM
    for field in sorted((given.keys() & sent.keys()) - {"label", "metadata"}):
        # An unseen judgment is refused even when it is right, or it could be found by guessing.
        unseen = blind and field in request.judgments
        if unseen or not _agrees(sent[field], given[field]):
            detail = say("request_has_set", field=term("field", field), unseen=unseen)
            raise Illegal("request_conflict", detail, field=field)
    own = {"metadata": given["metadata"] | sent.get("metadata", {})} if "metadata" in given else {}
    return checked(type(request), sent | given | own)


def _agrees(sent: Any, given: Any) -> bool:
    return bool(plain_key(sent) == plain_key(given) if isinstance(sent, str) else sent == given)


def _take_request(run: Run, command: Command, request: ActorRoll) -> Doc:
    actor = run.actor(request.actor)
    for decision in open_decisions(run, actor, RequestedRoll.kind):
        asked = question_of(run, decision)
        if isinstance(asked, RequestedRoll) and request.request in (asked.id, decision.id):
            if asked.command != request.stands_for(command.name):
                detail = say("another_roll_was_asked", roll=a_roll(asked.command))
                raise Illegal("request_conflict", detail, field="request")
            if asked.judged:
                _require_no_new_choice(roll_command(run, asked.command).request, asked.given, request)
            close(run, decision)
            return asked.given
    raise NotFound(say("no_such_request", character=actor), field="request")


def _require_no_new_choice(model: type[Model], given: Doc, request: ActorRoll) -> None:
    """The GM judged what was declared, and might have judged otherwise."""
    sent = request.model_dump(mode="json", exclude_none=True, exclude_defaults=True)
    blind = given.get("visibility") == RollVisibility.GM
    # Those are refused later, in the same words whether or not the GM has set them.
    unseen = request.judgments if blind else ()
    if added := (sent.keys() & model.model_fields.keys()) - {*given, *_NEVER_JUDGED, *request.spends, *unseen}:
        raise Illegal("request_conflict", say("was_judged_without", field=term("field", min(added))), field=min(added))


def _require_none_judged(run: Run, command: Command, request: ActorRoll) -> None:
    """Or a player who disliked the judgment could make the same roll without it."""
    for record in filter(is_request, run.before.watching(request.actor)):
        memo = record.full.get("state", {}).get("memo", {})
        if memo.get("judged") and memo["command"] == request.stands_for(command.name):
            detail = say("judged_roll_waits", character=run.actor(request.actor), roll=a_roll(memo["command"]))
            raise Illegal("judged_roll_waits", detail, field="request")


def roll_command(run: Run, name: str) -> Command:
    rolls = {command.name: command for command in run.rules.commands if issubclass(command.request, ActorRoll)}
    return pick(name, rolls, "command", say("a_roll_to_ask_for"), (term("roll", name) for name in rolls))


def _is_complete(model: type[Model], fields: Doc) -> bool:
    """Whether the player has nothing left to say. Refuses what is wrong, rather than missing."""
    try:
        model.model_validate(fields)
    except ValidationError as error:
        if wrong := [found for found in error.errors() if found["type"] != "missing"]:
            raise Invalid(wrong) from None
        return False
    return True
