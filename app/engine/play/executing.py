"""Runs one command on a campaign's state. Pure: the same state, call and faces give the same outcome."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from app.dice.draw import OffScript, ScriptedDraw
from app.engine.commands.approval import Approval
from app.engine.commands.judgments import Judgment, ask_gm
from app.engine.commands.roll_requests import RequestedRoll, authorise
from app.engine.decisions.questions import accept_emptied
from app.engine.facts.phrases import say
from app.engine.game import Game
from app.engine.log.outcome import Outcome, conclude
from app.engine.model.fields import Doc, Model
from app.engine.model.pacing import Steps, run_through
from app.engine.model.refusals import Forbidden, Illegal, Refusal, Stale, Unauthenticated
from app.engine.model.requests import ActorRoll
from app.engine.model.views import Role
from app.engine.rolls.dealer import Dealer
from app.engine.rolls.rolling import play_queued
from app.engine.rolls.run import Run
from app.engine.secrecy.onlookers import NotViewable, word_for_onlooker
from app.engine.state.records import Source
from app.engine.state.ruleset import Command, Ruleset
from app.engine.state.world import Moment


@dataclass(frozen=True)
class Call:
    command: Command
    request: Model
    # The id in the route's path.
    subject: str = ""
    # The versions that `If-Match` allows.
    versions: frozenset[str] | None = None

    def doc(self, fields: Doc | None = None) -> Doc:
        """The request with its defaults filled in, as the log keeps it. `fields` take the place of the request's."""
        named = {f"{self.command.subject}_id": self.subject} if self.command.subject else {}
        if self.command.names_an_item:
            named["character_id"], _, named["item_id"] = self.subject.partition("/")
        return named | (self.request.doc() if fields is None else fields)

    def is_idle(self, outcome: Outcome) -> bool:
        """Whether it is an edit that changed nothing. The caller sees all that such a command compares."""
        return self.command.only_edits and not outcome.written

    @classmethod
    def from_doc(cls, command: Command, doc: Doc) -> "Call":
        fields = dict(doc)
        subject = fields.pop(f"{command.subject}_id") if command.subject else ""
        subject += f"/{fields.pop('item_id')}" if command.names_an_item else ""
        return cls(command, command.request.model_validate(fields), subject)


def new_run(rules: Ruleset, source: Source, moment: Moment, dealer: Dealer) -> Run:
    run = Run(rules, source, moment, dealer)
    run.game, run.questions = Game(run), (*rules.questions, RequestedRoll, Judgment, Approval)
    return run


def execute(rules: Ruleset, source: Source, moment: Moment, call: Call, dealer: Dealer) -> Outcome:
    return run_through(execute_in_steps(rules, source, moment, call, dealer))


def execute_in_steps(rules: Ruleset, source: Source, moment: Moment, call: Call, dealer: Dealer) -> Steps[Outcome]:
    run = new_run(rules, source, moment, dealer)
    with worded_for_caller(run, call.request):
        declare(run, call)
        if run.physical_dice.given and run.physical_dice.is_lenient and run.is_live:
            _check_faces_without_secrets(run, call)
        yield
        play_queued(run)
        run.physical_dice.require_empty()
        accept_emptied(run)
    yield
    outcome = conclude(run, call.command, call.doc(run.logged))
    run.end()
    return outcome


def _check_faces_without_secrets(run: Run, call: Call) -> None:
    """Refuses what would be refused with no secret effect, or trying wrong faces would tell whether there is one."""
    trial = new_run(run.rules, run.before.source, run.moment, Dealer(ScriptedDraw()))
    trial.is_preview = True
    with suppress(OffScript):
        declare(trial, call)
        play_queued(trial)
        trial.physical_dice.require_empty()


def declare(run: Run, call: Call) -> None:
    """All that comes before the dice: who may, what it costs, and whether the rules allow it."""
    command, request = call.command, call.request
    if command.creates != "campaign":
        _check_caller(run, command)
        _check_subject(run, call)
        run.judgments = request.judgments
        request = authorise(run, command, request)
    if isinstance(request, ActorRoll) and request.ask_gm:
        ask_gm(run, command, request)
    else:
        command.handler(run if command.built_in else run.game, request)


@contextmanager
def worded_for_caller(run: Run, request: Model | None = None) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.wording, refusal.for_gm = run.rules.wording, run.shown_to.is_gm
        if run.moment.onlooker:
            word_for_onlooker(run, request, refusal)
        raise


def _check_caller(run: Run, command: Command) -> None:
    if run.caller.revoked:
        raise Unauthenticated(say("sender_revoked"))
    if command.who != "anyone" and run.caller.role is Role.SPECTATOR:
        raise Forbidden(say("spectator"), code="spectator")
    if command.who == "gm":
        run.require_gm(say("do_this"))


def _check_subject(run: Run, call: Call) -> None:
    kind = call.command.subject
    if kind is None and call.versions is None:
        return
    if kind == "effect":
        # It is no entity, but a part of its target, where the command looks for it.
        run.subject = call.subject
        return
    run.subject, _, run.item = call.subject.partition("/")
    if call.command.edits_character:
        record = run.require_visible("character", vars(call.request)["character"], "character")
    else:
        one_of_a_kind = "house_rules" if call.command.path else "campaign"
        record = run.require_visible(kind or one_of_a_kind, run.subject, or_gone=kind in ("decision", "roll"))
    if kind == "decision" and not record.live:
        raise Illegal("already_decided", say("already_decided"))
    if call.versions is not None:
        if (seen := record.seen_by(run.shown_to)) is None:
            raise NotViewable
        if str(version := seen.get("version")) not in call.versions:
            raise Stale(say("stale_version", version=version))
