"""Goes back to a choice in a roll that has resolved, and takes another option there.

What came before the choice stands: the costs, and the dice. What came after is taken back. As with an amendment, a
new roll carries on from the old one, which is marked undone.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

from app.engine.commands.amend import spends_in
from app.engine.commands.registry import commands_of
from app.engine.commands.roll_requests import is_request
from app.engine.decisions.questions import put_again
from app.engine.facts.phrases import Text, say
from app.engine.log.history import PastEntry, entries_before, in_effect
from app.engine.model.fields import Doc
from app.engine.model.own_data import CLIENTS_FIELDS, OWN_DATA
from app.engine.model.refusals import Illegal
from app.engine.model.views import DiceNeeded, Die, RollVisibility
from app.engine.play.replaying import Replay
from app.engine.rolls.physical_dice import PhysicalDice
from app.engine.rolls.roll import Halted, Mode, Roll
from app.engine.rolls.rolling import context_for, procedures_of
from app.engine.rolls.run import Run
from app.engine.secrecy import projection
from app.engine.state.entities import Character
from app.engine.state.loading import fields_of
from app.engine.state.pending import Lineage, Offer, RollState
from app.engine.state.records import Record, Store, entity_key
from app.engine.undo.merging import Conflict, carried_over
from app.engine.undo.rewinding import UNDONE, as_before, involved_in, mark_undone
from app.engine.undo.share import Play, Share, changed_since, share_of

# How many entries back the latest roll is looked for. It is short, since each list of commands looks too.
RECENT = 200


class _Reopened(Roll[Any]):
    """Plays as it did up to the choice `key`, and there takes the option of that name, or stops."""

    key = ""
    stops = False

    def waives(self, key: str, *, has_offers: bool = True) -> bool:
        return key != self.key and super().waives(key, has_offers=has_offers)

    def choose(self, key: str, prompt: Text, offers: Sequence[Offer], **more: Any) -> str:
        if key != self.key:
            return super().choose(key, prompt, offers, **more)
        if self.stops:
            raise Halted
        self.narration.repeating = False
        return self._take(key, [offer for offer in offers if offer.id == key])[0]

    def throw(self, *needs: DiceNeeded, key: str | None = None) -> list[Die]:
        """A preview goes past the dice that are already thrown."""
        mode, self.mode = self.mode, Mode.PLAY if self.narration.repeating else self.mode
        try:
            return super().throw(*needs, key=key)
        finally:
            self.mode = mode


class ResolvedRoll:
    """A character's latest roll."""

    def __init__(self, run: Run, doc: Doc, since: Sequence[PastEntry]) -> None:
        self._run, self._doc, self._since = run, doc, since
        self.kind: str = doc["kind"]
        self.total: int | None = doc.get("total")
        self.encounter: str | None = doc.get("encounter")
        self.dice = [Die.model_validate(die) for die in doc["dice"]]
        # The ids of its actor and its targets.
        self.involved = involved_in(doc)

    def passes_trial(self) -> bool:
        """Whether the command is only being tried, for a list of commands, and `reopen` is sure not to refuse.

        It plays nothing again. So it takes all that the roll's entry changed for the roll's doing, and may say no
        where `reopen` would pass.
        """
        run, birth = self._run, self._since[-1]
        command = commands_of(run.rules).get(birth.fields.get("type", ""))
        is_declared = command and command.rolls and birth.fields["command"].get("actor") == self._doc["actor"]
        if not (run.is_trial and is_declared and len(birth.rolls) == 1 and self._all_are_seen()):
            return False
        try:
            self._require_unopposed()
            share = share_of(self._doc, [Play(self._doc["id"], birth.changed, set())], self._standing, take_back=True)
        except Illegal:
            return False
        return not any(entry.in_play & share.changed for entry in self._standing[:-1] if entry not in share.entries)

    def reopen(self, key: str, *, take_back: bool = True) -> Roll[Any]:
        """Queues the roll again, and returns it. Entities loaded before this are stale.

        `key` is the name of the choice, of the option to take and of the command, by which an amendment repeats it.
        Clear `take_back` if the roll will itself replace what it did the first time.
        """
        run, doc = self._run, self._doc
        self._require_unopposed()
        replay = Replay(run, self._since)
        share = share_of(doc, replay.plays(), self._standing, take_back=take_back)
        if not self._all_are_seen():
            raise Illegal("changed_since", say("roll_target_gone"))
        copy, earlier = self._at_choice(replay, key, share)
        run.read_a_secret |= copy.holds_secrets

        state = self._carried_on(earlier.state, share)
        self._keep_unseen_changes(copy, share)
        _take_back(run, copy, share)
        roll = _Reopened(run, run.dealer, run.physical_dice, state, earlier.procedure)
        roll.key = key
        roll.narration.events, roll.narration.repeating = earlier.narration.events, True
        run.open_rolls[state.id] = state
        run.queued.append(roll)
        self._redirect_requests(state.id)
        return roll

    @cached_property
    def _standing(self) -> list[PastEntry]:
        return list(in_effect(self._since))

    def _all_are_seen(self) -> bool:
        """Those who are gone and those who are hidden get one answer."""
        return all(_is_seen(self._run, self._run.before.get_live(entity_key("character", id))) for id in self.involved)

    def _require_unopposed(self) -> None:
        """A roll that the caller does not see must not show by being in the way."""
        for entry in self._standing[:-1]:
            answered = (doc.get("given", {}) for doc in entry.whole("before").values())
            if any(self._doc["id"] in fields.values() for fields in (entry.fields.get("command", {}), *answered)):
                rolls = [self._run.before.get(entity_key("roll", roll["id"])) for roll in entry.begun]
                if any(roll and _is_seen(self._run, roll) and roll.full["status"] != UNDONE for roll in rolls):
                    raise Illegal("roll_opposed", say("roll_opposed", seq=entry.seq))

    def _at_choice(self, replay: Replay, key: str, share: Share) -> tuple[Run, Roll[Any]]:
        copy, queued = replay.up_to(self._doc["id"])
        state = queued.state
        state.spare = [*state.spare, *_thrown_by(self._doc)]
        state.repeats = state.repeats | spends_in(share.entries)
        roll = _Reopened(copy, copy.dealer, PhysicalDice(), state, queued.procedure)
        roll.key, roll.stops, roll.narration.events = key, True, queued.narration.events
        with copy.speaking(roll):
            try:
                roll.procedure.play(roll, context_for(copy, roll.procedure))
            except Halted:
                return copy, roll
        raise ValueError(f"a {self.kind} roll does not reach the choice {key}")

    def _carried_on(self, earlier: RollState, share: Share) -> RollState:
        run, visibility = self._run, RollVisibility(self._doc["visibility"])
        state = earlier.model_copy(update={"seq": run.moment.seq, "by": run.moment.by, "visibility": visibility})
        state.id = run.new_id("roll", unseen=not state.roller and visibility is not RollVisibility.PUBLIC)
        state.amends = earlier.amends or earlier.id
        # The rolls that it set off keep their dice and their spends. Its own victim chooses again.
        lineages = dict(earlier.for_targets or {})
        for id in share.rolls[1:]:
            if record := run.before.get(entity_key("roll", id)):
                actor, first = record.full["actor"], record.full.get("amends", id)
                had = lineages[actor].dice if actor in lineages else []
                lineages[actor] = Lineage(first=first, dice=[*had, *_thrown_by(record.full)])
        state.for_targets, state.repeats = lineages or None, earlier.repeats if lineages else {}
        return state

    def _keep_unseen_changes(self, copy: Run, share: Share) -> None:
        """The copy gets what has changed since without being in the way, such as a secret effect."""
        run = self._run
        stores: dict[str, Store[Any]] = {"character": copy.characters, "encounter": copy.encounters}

        def fields(key: str, undone: int) -> Doc:
            record = as_before(key, run.before.get_live(key), self._since[:undone])
            return fields_of(record.kind, record.full) if record else {}

        for entry in reversed(self._standing[:-1]):
            for key in () if entry in share.entries else sorted(entry.in_play & share.changed):
                (kind, _, id), place = key.partition(":"), self._since.index(entry)
                held = stores[kind][id]
                try:
                    doc = carried_over(fields(key, place + 1), fields(key, place), held.doc())
                except Conflict:
                    raise changed_since(entry) from None
                stores[kind][id] = type(held).model_validate(doc)

    def _redirect_requests(self, id: str) -> None:
        """A roll request that names the old roll is now for the new one."""
        run, old = self._run, self._doc["id"]
        for key in sorted({key for entry in self._standing for key in entry.whole("after")}):
            record = run.before.get_live(key) if key.startswith("decision:") else None
            if record and is_request(record) and old in record.full["given"].values():
                decision = run.decisions[record.id]
                memo = decision.memo or {}
                decision.memo = memo | {"given": {k: id if v == old else v for k, v in memo["given"].items()}}
                put_again(run, decision)


def latest_roll(run: Run, character: Character) -> ResolvedRoll:
    """Of those that the caller knows of. Rolls that offer no choice, such as free dice, do not count."""
    choiceless = {procedure.kind for procedure in procedures_of(run.rules) if procedure.any_time}
    since = []
    for entry in islice(entries_before(run.before.source, run.moment.seq), RECENT):
        since.append(entry)
        for begun in reversed(entry.begun):
            if begun.get("actor") != character.id or begun["kind"] in choiceless:
                continue
            record = run.before.get(entity_key("roll", begun["id"]))
            if record is None or not _is_seen(run, record) or record.full["status"] == UNDONE:
                continue
            # First, since all the other refusals would tell how it went.
            if record.full["visibility"] == RollVisibility.GM and not run.caller.is_gm:
                raise Illegal("blind_roll", say("latest_roll_is_blind", character=character))
            if record.live:
                raise Illegal("roll_open", say("has_a_roll_open", character=character))
            return ResolvedRoll(run, record.full, since)
    raise Illegal("no_roll", say("no_recent_roll", character=character, reach=RECENT))


def _is_seen(run: Run, record: Record | None) -> bool:
    return record is not None and record.seen_by(run.viewer) is not None


def _thrown_by(roll: Doc) -> list[Die]:
    """Less those that it took over from a roll that it replaced."""
    return [Die.model_validate(die) for die in roll["dice"] if die["seq"] >= roll["seq"]]


def _take_back(run: Run, copy: Run, share: Share) -> None:
    ended = filter(None, map(run.before.get_live, sorted(share.opened)))
    records = [replace(record, live=False) for record in ended]
    records += [_as_in(copy, key, run.before.get_live(key)) for key in sorted(share.changed)]
    for key in sorted(share.closed):
        # Unless the command itself closed it, as a death roll does the call for one.
        if copy.decisions.get(key.partition(":")[2]) and (record := copy.before.get_live(key)):
            records.append(record)
    run.rewind(records)
    for id in sorted(share.rolls):
        mark_undone(run, id)


def _as_in(copy: Run, key: str, now: Record | None) -> Record:
    """With the notes and the client's data that it has `now`."""
    kind, _, id = key.partition(":")
    english, current = copy.rules.wording.english, now.full if now else {}
    if kind == "character":
        character = copy.characters[id].model_copy(update={field: current.get(field) for field in OWN_DATA})
        record = projection.character_record(key, character, character.doc(), english)
    elif kind == "encounter":
        encounter = copy.encounters[id].model_copy(update={field: current.get(field) for field in CLIENTS_FIELDS})
        record = projection.encounter_record(key, encounter, encounter.doc(), english, redacts=True)
    else:
        record = projection.table_record(key, copy.table, copy.table.doc(), english)
    # The real versions are counted on from the stored ones when the entry is concluded.
    return replace(record, full=record.full | {"version": 0}, shown=record.shown and record.shown | {"version": 0})
