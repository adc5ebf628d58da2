"""Turns the request's copy of the world into the documents that each audience is shown.

Reads, receipts, the log and exports all hand these out as they are stored. Each text in them is English, with its
`words` beside it, from which any other language is made.
"""

from collections.abc import Sequence
from typing import Any

from app.engine.facts.phrases import Phrase, Text, phrase_of, say
from app.engine.model.fields import Doc, Model
from app.engine.model.own_data import CLIENTS_FIELDS, PRIVATE_TEXT
from app.engine.model.views import NpcVisibility
from app.engine.rolls.choosing import audience_of, waits_for
from app.engine.rolls.roll import Roll
from app.engine.rolls.run import Run
from app.engine.rolls.throwing import merged
from app.engine.secrecy.effects import effect_fields, effect_line
from app.engine.state.entities import Character, Encounter, Holder, Table
from app.engine.state.pending import Ask, Decision, Offer
from app.engine.state.records import GM, TABLE, Record, entity_key, member_audience, without_state
from app.engine.state.story import Step
from app.text.translator import Translator, Words

_CHARACTER_HEAD = tuple(Character.model_fields)


class Reading:
    """The GM's, or everyone else's."""

    def __init__(self, english: Translator, for_gm: bool, rendered: dict[int, tuple[Words, str]] | None = None) -> None:
        self.english, self.for_gm = english, for_gm
        # By the identity of the words, which a roll's two readings, its steps and its summary mostly share.
        # The words are kept, so that no others can come to have their id.
        self._rendered = {} if rendered is None else rendered

    def for_the_gm(self) -> "Reading":
        return Reading(self.english, True, self._rendered)

    def words(self, text: Text) -> Words | None:
        phrase = text if type(text) is Phrase else phrase_of(text)
        return (phrase.full if self.for_gm else phrase.shown) or None

    def all_words(self, texts: Sequence[Text]) -> list[Words]:
        return [words for text in texts if (words := self.words(text))]

    def field(self, name: str, text: Text | None) -> Doc:
        """Empty if this reader gets none of it."""
        words = None if text is None else self.words(text)
        if words is None or type(words) is str:
            return {name: words} if words else {}
        return {name: self._text(words), "words": [words]}

    def step(self, step: Step) -> Doc | None:
        rule, text, value, value_is_open = step
        if not (words := text.full if self.for_gm else text.shown):
            return None
        doc: Doc = {"rule": str(rule), "text": words}
        if type(words) is not str:
            doc["text"], doc["words"] = self._text(words), [words]
        if value is not None and (self.for_gm or value_is_open):
            doc["value"] = value
        return doc

    def summary(self, sentences: Sequence[Phrase]) -> Doc:
        said, texts = [], []
        for sentence in sentences:
            if words := sentence.full if self.for_gm else sentence.shown:
                said.append(words)
                if text := self._text(words).strip():
                    texts.append(text)
        return {"summary": " ".join(texts), "words": said}

    def _text(self, words: Words) -> str:
        if (found := self._rendered.get(id(words))) is None:
            step = type(words) is dict and words["key"] == "sentence" and self._rendered.get(id(words["text"]))
            found = self._rendered[id(words)] = words, self.english.text(words | {"text": step[1]} if step else words)
        return found[1]


def _present(**fields: Any) -> Doc:
    return {key: value for key, value in fields.items() if value is not None}


def plain_record(key: str, entity: Model, doc: Doc, english: Translator) -> Record:
    """The campaign, its house rules and its members are open to the table."""
    return Record(key, doc, doc, TABLE)


def table_record(key: str, table: Table, doc: Doc, english: Translator) -> Record:
    full = {"resources": _resources(table, english, {}), "state": doc}
    return Record(key, full, full, TABLE)


def _resources(holder: Holder, english: Translator, whose: Doc) -> list[Doc]:
    return [
        {
            "key": gauge.key,
            "label": gauge.label or english.text({"key": f"resource.{gauge.key}"}),
            "current": gauge.current,
            **({} if gauge.max is None else {"max": gauge.max}),
            **whose,
        }
        for gauge in holder.resources()
    ]


def character_record(key: str, character: Character, doc: Doc, english: Translator) -> Record:
    sheet, read = dict(doc), Reading(english, for_gm=True)
    head = {field: sheet.pop(field) for field in _CHARACTER_HEAD if field in sheet}
    full = head | {
        "statuses": [str(status) for status in character.statuses()],
        "resources": _resources(character, english, {"character": character.id}),
        "items": [
            {"id": i.id, "name": i.name, "detail": ""} | read.field("detail", i.detail) for i in character.items()
        ],
        "sheet": sheet,
    }
    effects: Doc = {}
    open_effects: Doc = {}
    if full.pop("effects", None):
        effects, open_effects = effect_fields(character, read.field, Reading(english, for_gm=False).field)
    if character.is_hidden:
        return Record(key, full | effects, None, GM)
    if character.is_open:
        shown = {field: value for field, value in full.items() if field not in PRIVATE_TEXT}
        return Record(key, full | effects, shown | open_effects, TABLE)
    known = ("id", "name", "kind", "visibility", "metadata", "encounter", "statuses")
    shown = {field: full[field] for field in known if field in full}
    return Record(key, full | effects, shown | {"resources": [], "items": []} | open_effects, TABLE)


def encounter_record(key: str, encounter: Encounter, doc: Doc, english: Translator, *, redacts: bool) -> Record:
    own: Doc = {}
    if encounter.metadata or encounter.external_id:
        # Beside the state, so that a change to them is not one to the game. They may well name a hidden character.
        own = {field: doc[field] for field in CLIENTS_FIELDS if field in doc}
        encounter = encounter.model_copy(update=dict.fromkeys(own))
        doc = encounter.doc()
    full = _encounter_doc(encounter, set(), Reading(english, for_gm=True)) | {"state": doc}
    hidden = encounter.hidden
    known = encounter.without(hidden)
    unread = {id for id, visibility in known.cast.items() if visibility is not NpcVisibility.PUBLIC}
    shown = _encounter_doc(known, unread, Reading(english, for_gm=False))
    if not unread:
        shown["state"] = known.doc()
    elif redacts and (redacted := known.redacted(unread)):
        shown["state"] = redacted.doc()
    # Its name is the GM's own text.
    if hidden and (text := str(shown).replace(f"'name': {encounter.name!r}", "")) and any(id in text for id in hidden):
        raise ValueError("an encounter still names a hidden character once that is taken out")
    return Record(key, full | own, shown | own, TABLE)


def _encounter_doc(encounter: Encounter, unread: set[str], read: Reading) -> Doc:
    scene = encounter.scene()
    participants = [
        # A count would give away the modifier behind it.
        (p.model_copy(update={"initiative": None, "exact_initiative": None}) if p.character in unread else p).doc()
        for p in scene.participants
    ]
    effects = [effect_line(effect, read.field) for effect in scene.effects]
    pairs = [
        {"characters": list(pair.characters)} | detail
        for pair in scene.pairs
        if all(id in encounter.cast for id in pair.characters) and (detail := read.field("detail", pair.detail))
    ]
    return _present(
        id=encounter.id,
        name=encounter.name,
        status=encounter.status,
        **read.field("detail", scene.detail),
        round=scene.round,
        turn=scene.turn,
        current=scene.current,
        participants=participants,
        effects=effects,
        pairs=pairs or None,
    )


def decision_record(run: Run, decision: Decision) -> Record:
    ask: Ask = decision.ask
    decision.offered = list(dict.fromkeys([*decision.offered, *(offer.id for offer in ask.offers)]))
    roll = run.played.get(decision.roll or "")
    physical = decision.kind == "dice" or bool(roll and any(die.k is None for die in roll.dice))
    audience = audience_of(run, decision)
    saw_the_roll = decision.heard_by in (TABLE, audience)
    english, (fewest, most) = run.rules.wording.english, ask.choices or (None, None)

    def doc(read: Reading, offers: Sequence[Offer], *, with_roll: bool) -> Doc:
        return _present(
            id=decision.id,
            kind=decision.kind,
            roll=decision.roll if with_roll else None,
            character=decision.character,
            waits_for=waits_for(run, decision),
            blocking=decision.blocking,
            **{"prompt": ""} | read.field("prompt", ask.prompt),
            options=[_option(offer, read, physical, with_roll) for offer in offers],
            min_choices=fewest,
            max_choices=most,
        )

    full_extra, shown_extra = ask.extra or ({}, {})
    key = entity_key("decision", decision.id)
    rulings = [offer for offer in ask.offers if not offer.suggestion]
    full = doc(Reading(english, for_gm=True), rulings, with_roll=True) | full_extra | {"state": decision.doc()}
    if audience == GM:
        return Record(key, full, None, GM)
    theirs = [_naming_no_hidden(run, offer) for offer in ask.offers if offer.suggestion or not decision.for_gm]
    shown = doc(Reading(english, for_gm=False), theirs, with_roll=saw_the_roll) | shown_extra
    if saw_the_roll and not decision.secret and full_extra == shown_extra:
        shown["state"] = full["state"]
    return Record(key, full, shown, audience)


def _naming_no_hidden(run: Run, offer: Offer) -> Offer:
    owner = run.characters.get(offer.item_of) if offer.item_of else None
    return offer._replace(item_of=None) if owner and owner.is_hidden else offer


def _option(offer: Offer, read: Reading, physical: bool, with_outcome: bool) -> Doc:
    dice = merged(offer.dice) if physical else ()
    label, *warnings = words = [read.words(offer.label) or "", *read.all_words(offer.warnings)]
    return _present(
        id=str(offer.id),
        label=read.english.text(label),
        costs=[cost.doc() for cost in offer.costs],
        outcome=str(offer.outcome) if offer.outcome and with_outcome else None,
        warnings=[read.english.text(warning) for warning in warnings],
        needs=list(offer.needs),
        accepts=[*offer.accepts, *(["dice"] if dice else [])],
        item_of=offer.item_of,
        dice_needed=[need.doc() for need in dice],
        words=words,
    )


def roll_record(roll: Roll[Any], full: Doc, open_doc: Doc, english: Translator) -> Record:
    state = roll.state
    key = entity_key("roll", state.id)
    shown: Doc | None = None
    audience = roll.audience
    if audience != GM:
        shown = dict(open_doc)
    elif state.roller:
        audience, shown = member_audience(state.roller), _blind_stub(roll, english)
    if roll.resolved_in:
        return Record(key, full, shown, audience, live=False)
    full["state"] = state.doc()
    involved = [character for character in (roll.actor, *roll.targets) if character]
    # With the state in their view, players can check the rules of the entries that follow.
    if shown and roll.audience != GM and not state.secret and all(c.is_open for c in involved):
        shown["state"] = full["state"]
    return Record(key, full, shown, audience)


def roll_docs(roll: Roll[Any], decisions: Sequence[Record], english: Translator) -> tuple[Doc, Doc]:
    """For the GM, and for anyone else who gets to see the roll. What reads alike is built once, and shared."""
    state, told, actor = roll.state, roll.narration, roll.actor
    others = Reading(english, for_gm=False)
    gm = others.for_the_gm()
    reads_actor = actor is None or actor.is_open

    steps, open_steps = [], []
    for step in told.steps:
        if line := gm.step(step):
            steps.append(line)
        if line := line if step.value_is_open and step.text.shown is step.text.full else others.step(step):
            open_steps.append(line)

    modifiers, open_modifiers = [], []
    for label, value in roll.modifiers:
        phrase = phrase_of(label)
        if named := gm.field("label", phrase):
            modifiers.append(named | {"value": value})
        if reads_actor and (named := named if phrase.shown is phrase.full else others.field("label", phrase)):
            open_modifiers.append(named | {"value": value})

    sentences = [say("roll_label", label=state.label), *told.sentences] if state.label else told.sentences
    full = _roll_head(roll) | gm.summary(sentences)
    full["dice"], full["modifiers"] = [die.doc() for die in roll.dice], modifiers
    if roll.total is not None:
        full["total"] = roll.total
    if roll.exact_total is not None:
        full["exact_total"] = roll.exact_total
    if roll.target_number is not None:
        full["target_number"] = roll.target_number
    if roll.outcome:
        full["outcome"] = str(roll.outcome)
    full["steps"], full["decisions"] = steps, [without_state(decision.full) for decision in decisions]
    full["events"] = [event.full for event in told.events if event.full]

    shown = _without_the_hidden(roll, full) | others.summary(sentences)
    shown["modifiers"], shown["steps"] = open_modifiers, open_steps
    shown["decisions"] = [without_state(d.shown) for d in decisions if d.shown and d.audience in (TABLE, roll.audience)]
    shown["events"] = [event.shown for event in told.events if event.shown]
    if not reads_actor:
        shown.pop("total", None)
        shown.pop("exact_total", None)
    if not roll.target_is_open:
        shown.pop("target_number", None)
    return full, shown


def _roll_head(roll: Roll[Any]) -> Doc:
    state = roll.state
    return _present(
        id=state.id,
        seq=state.seq,
        resolved_in=roll.resolved_in,
        amends=state.amends,
        kind=state.kind,
        status="resolved" if roll.resolved_in else "open",
        by=state.by,
        label=state.label,
        metadata=state.metadata,
        actor=state.actor,
        targets=list(state.targets),
        encounter=state.encounter,
        visibility=str(state.visibility),
    )


def _without_the_hidden(roll: Roll[Any], doc: Doc) -> Doc:
    shown = doc | {"targets": [target.id for target in roll.targets if not target.is_hidden]}
    if (actor := roll.actor) and actor.is_hidden:
        del shown["actor"]
    return shown


def _blind_stub(roll: Roll[Any], english: Translator) -> Doc:
    """The roller knows that they rolled, and nothing of how it went."""
    summary = Reading(english, for_gm=False).summary([say("rolls_blind", actor=roll.actor)])
    nothing: Doc = {"dice": [], "modifiers": [], "steps": [], "decisions": [], "events": []}
    return _without_the_hidden(roll, _roll_head(roll)) | summary | nothing
