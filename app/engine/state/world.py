"""The private copy of a campaign that one request reads and changes. Rules reach it through `Game`."""

import hashlib
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NamedTuple

from app.engine.facts.fact import Event, Fact, filtered
from app.engine.facts.phrases import Phrase, Text, in_plain_sentences, say, term
from app.engine.model.fields import Doc
from app.engine.model.refusals import Forbidden, Illegal, NotFound
from app.engine.model.views import Cost, RollVisibility
from app.engine.state.entities import Campaign, Character, Encounter, Holder, Member, Table
from app.engine.state.ledger import Ledger, Standing, resource_event
from app.engine.state.loading import load
from app.engine.state.pending import Decision, RollState
from app.engine.state.records import Before, Record, Source, Store, Viewer, entity_key
from app.engine.state.ruleset import ENGINE_VERSION, Ruleset
from app.engine.state.story import Story


class Moment(NamedTuple):
    """Where in which log a request falls, and who sent it."""

    campaign: str
    seq: int
    by: str
    # The revision of the game's rules that an entry was played under, when an audit replays it.
    revision: int | None = None
    engine_version: int = ENGINE_VERSION
    # Whom it is answered for, if not the caller. No rule reads it, and no entry holds it.
    onlooker: Viewer | None = None


class World:
    def __init__(self, rules: Ruleset, source: Source, moment: Moment) -> None:
        self.rules = rules
        self.moment = moment
        self.before = before = Before(source)
        loader = partial(load, rules)
        self.characters: Store[Character] = Store(before, "character", loader)
        self.encounters: Store[Encounter] = Store(before, "encounter", loader)
        self.members: Store[Member] = Store(before, "member", loader)
        self.open_rolls: Store[RollState] = Store(before, "roll", loader)
        self.decisions: Store[Decision] = Store(before, "decision", loader)
        self.campaigns: Store[Campaign] = Store(before, "campaign", loader)
        self.house_rule_sets: Store[Any] = Store(before, "house_rules", loader)
        self.tables: Store[Table] = Store(before, "table", loader)

        self.story = Story()
        self.ledger = Ledger(before, self.story, rules.health)
        # The id in the route's path, if it has one.
        self.subject = ""
        # The second id of a path that has two.
        self.item = ""
        # What the GM set in the roll request being answered, if there is one.
        self.given: Doc | None = None
        # The command's fields that a blind roll request keeps from the player.
        self.judgments: Collection[str] = ()
        # Those that an edit of a sheet gives.
        self.edited_fields: Collection[str] = ()
        # The request as the log keeps it, where that is not as it was sent.
        self.logged: Doc | None = None
        # Characters whose journals have changed, and those of whom an edit has changed nothing that a rule reads.
        self.journals_written: list[str] = []
        self.only_annotated: list[str] = []
        # Set on reading a secret from anywhere but a character.
        self.read_a_secret = False
        # Set once an effect that the table does not see has borne on a result.
        self.applied_a_secret_effect = False
        self.is_preview = False
        # Set where all that is asked is whether the command would be refused.
        self.is_trial = False
        # For the caller's answer alone. No entry holds them.
        self.warnings: list[Text] = []
        self._made: dict[tuple[str, bool], int] = {}
        in_plain_sentences.set([])

    @property
    def house_rules(self) -> Any:
        return self.house_rule_sets[""]

    @property
    def table(self) -> Table:
        return self.tables[""]

    @property
    def caller(self) -> Member:
        return self.members[self.moment.by]

    @property
    def viewer(self) -> Viewer:
        caller = self.caller
        return Viewer(caller.id, caller.is_gm)

    @property
    def shown_to(self) -> Viewer:
        return self.moment.onlooker or self.viewer

    @property
    def revision(self) -> int:
        return self.moment.revision or self.rules.revision

    @property
    def is_live(self) -> bool:
        """False in an audit, which must pass what an earlier release allowed."""
        return self.moment.revision is None

    @property
    def holds_secrets(self) -> bool:
        """Whether the rules have so far read any character whose numbers players do not see."""
        secret = self.read_a_secret or self.applied_a_secret_effect
        return secret or not all(character.is_open for character in self.characters.loaded())

    @property
    def answers_blind(self) -> bool:
        """Whether a blind roll request is being answered."""
        return self.given is not None and self.given.get("visibility") == RollVisibility.GM

    def rewind(self, records: Sequence[Record]) -> None:
        """Puts earlier versions in place of the current ones, for the rest of the request."""
        self.reconcile()
        for record in records:
            if record.live and record.kind in ("character", "table"):
                self.ledger.reconcile(record.id or None, Standing.of(record.full))
        self.before.rewind(records)
        stores = (self.characters, self.encounters, self.open_rolls, self.decisions, self.house_rule_sets, self.tables)
        by_kind: dict[str, Store[Any]] = {store.kind: store for store in stores}
        for record in records:
            by_kind[record.kind].held.pop(record.id, None)

    def reconcile(self) -> None:
        """Reports the changes to resources and statuses that have no event yet."""
        for character in self.characters.loaded():
            self.ledger.reconcile(
                character.id, Standing(_levels(character), character.statuses(), character.visibility)
            )
        for table in self.tables.loaded():
            self.ledger.reconcile(None, Standing(_levels(table), (), None))

    def new_id(self, kind: str, *, unseen: bool = False) -> str:
        """Those that only the GM sees are numbered apart, or a gap among the others would count them."""
        apart = unseen and self.moment.engine_version > 1
        made = self._made.get((kind, apart), 0)
        self._made[kind, apart] = made + 1
        id = make_id(self.moment.campaign, self.moment.seq, kind, made + _UNSEEN_IDS * apart)
        self.before.expect_none(entity_key(kind, id))
        return id

    def record(self, fact: Fact) -> None:
        seen = filtered(fact)
        self.story.record(seen)
        if seen.event and not (self.story.narration and self.story.narration.repeating):
            self.ledger.report(seen.event)

    def pay(self, cost: Cost) -> None:
        payer = self.characters[cost.character] if cost.character else None
        (payer or self.table).spend(cost.resource, cost.amount)
        if cost.amount:
            spent = resource_event(cost.character, cost.resource, -cost.amount, health=())
            self.ledger.report(Event(spent, spent if payer is None or payer.is_open else None))

    def require_visible(self, kind: str, id: str, field: str | None = None, *, or_gone: bool = False) -> Record:
        """The record behind an id that the caller sent. What they may not see does not exist."""
        record = self.before.get(entity_key(kind, id))
        if record is None or record.seen_by(self.viewer) is None or not (record.live or or_gone):
            raise no_such(kind, field)
        return record

    def character(self, id: str, field: str = "character") -> Character:
        character = self.characters[self.require_visible("character", id, field).id]
        if character.unapproved and not self.caller.is_gm:
            raise unapproved(character, field)
        return character

    def actor(self, id: str, field: str = "actor") -> Character:
        character = self.own_character(id, field)
        if character.unapproved:
            raise unapproved(character, field)
        return character

    def own_character(self, id: str, field: str) -> Character:
        """One that the caller plays, whether or not it may act yet."""
        character = self.characters[self.require_visible("character", id, field).id]
        if not self.caller.is_gm and character.owner != self.caller.id:
            raise Forbidden(say("not_your_character", character=character), code="not_your_character", field=field)
        return character

    def require_room(self, kind: str, more: int, limit: int) -> None:
        if self.before.source.count(kind) + more > limit:
            raise Illegal("campaign_full", say("campaign_full", limit=limit, kind=kind))

    def in_words(self, kind: str, id: str) -> Phrase:
        """A term for a placeholder with `!r`, where release 0.1.0 spelled the id. Its logs must read as they did."""
        return say("in_words", term=term(kind, id)) if self.moment.engine_version > 1 else term(kind, id)

    def require_gm(self, what: Text, field: str | None = None) -> None:
        if not self.caller.is_gm:
            raise Forbidden(say("gm_only", what=what), code="gm_only", field=field)

    def require_judge(self, field: str, otherwise: Text | None = None) -> None:
        is_given = field in (self.given or ())
        is_blind = self.answers_blind and not self.caller.is_gm and self.moment.engine_version > 1
        if is_blind and (field in self.judgments or not is_given):
            # Whether or not the GM has set it, or the answer would tell which.
            raise Illegal("request_conflict", say("gm_judges_a_blind_roll", field=term("field", field)), field=field)
        if not (self.caller.is_gm or self.caller.trusted or is_given):
            detail = say("gm_judgment", field=term("field", field), otherwise=otherwise)
            raise Forbidden(detail, code="gm_judgment", field=field)

    def require_physical_dice(self, field: str) -> None:
        if not (self.caller.is_gm or self.caller.physical_dice):
            raise Forbidden(say("physical_dice_not_allowed"), code="physical_dice_not_allowed", field=field)


def no_such(kind: str, field: str | None = None) -> NotFound:
    return NotFound(say("no_such", kind=kind), field=field)


def unapproved(character: Character, field: str | None = None) -> Illegal:
    return Illegal("unapproved", say("not_approved", character=character), field=field)


def _levels(holder: Holder) -> dict[str, int]:
    return {gauge.key: gauge.current for gauge in holder.resources()}


_UNSEEN_IDS = 0x800
_PREFIXES = {"character": "chr", "decision": "dec", "member": "mem"}


def make_id(campaign: str, seq: int, kind: str, n: int) -> str:
    """Sorts by creation, and comes out the same when an audit replays the entry."""
    # The tail keeps one campaign's ids from naming anything in another.
    tail = hashlib.sha256(f"{campaign}:{seq}:{kind}:{n}".encode()).hexdigest()[:4]
    return f"{_PREFIXES.get(kind, kind[:3])}_{seq:08x}{n:03x}{tail}"


def seq_of(id: str) -> int:
    """Of the entry that made it."""
    return int(id.partition("_")[2][:8], 16)
