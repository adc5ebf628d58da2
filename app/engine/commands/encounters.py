"""What a client keeps on an encounter, in any game that has them."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from app.engine.facts.fact import Fact
from app.engine.facts.phrases import Phrase, say
from app.engine.model.fields import Doc, Line, Model, Name, Word, invalid
from app.engine.model.metadata import Metadata, MetadataEdit, merged_metadata
from app.engine.model.own_data import CLIENTS_FIELDS
from app.engine.rolls.run import Run
from app.engine.state.entities import Encounter, Member
from app.engine.state.ruleset import Command, Ruleset, built_in


class NewEncounter(Model):
    """A game's request adds its participants."""

    name: Name
    external_id: Line | None = None
    """The client's own id for it, to filter by. The whole table sees it."""
    metadata: Metadata | None = None
    """The client's own data. The whole table sees it."""

    def identity(self) -> Doc:
        """The fields for the game's `Encounter`."""
        return self.model_dump(include=set(NewEncounter.model_fields))


class OptionalEncounterField(Word):
    EXTERNAL_ID = "external_id"
    METADATA = "metadata"


class EncounterEdit(Model):
    name: Name | None = None
    external_id: Line | None = None
    metadata: MetadataEdit | None = None
    """Merged by key. An empty value removes its key."""
    clear: Annotated[list[OptionalEncounterField], Field(max_length=10)] | None = None
    """Fields to unset."""

    example = {"metadata": {"map": "wreck"}}

    @model_validator(mode="after")
    def _check_clear(self) -> Self:
        if self.external_id and OptionalEncounterField.EXTERNAL_ID in (self.clear or ()):
            raise invalid("clear", "A field cannot be both set and cleared", say("set_and_cleared"))
        return self


class EncounterEdited(Fact):
    gm: Member
    encounter: Encounter
    fields: list[Phrase]


def encounter_commands(rules: Ruleset) -> list[Command]:
    """A game that was written before this route keeps its own."""
    has_encounters = any(command.creates == "encounter" for command in rules.commands)
    route = edit_encounter.method, edit_encounter.path
    is_taken = any(own.name == edit_encounter.name or (own.method, own.path) == route for own in rules.commands)
    return [edit_encounter] if has_encounters and not is_taken else []


@built_in("PATCH encounters/{encounter_id}", who="gm")
def edit_encounter(run: Run, request: EncounterEdit) -> None:
    """Edit an encounter

    One that has ended can be edited too.
    """
    encounter = run.encounters[run.subject]
    was = {field: getattr(encounter, field) for field in ("name", *CLIENTS_FIELDS)}
    for field in request.clear or ():
        setattr(encounter, field.value, None)
    encounter.name = request.name or encounter.name
    encounter.external_id = request.external_id or encounter.external_id
    encounter.metadata = merged_metadata(encounter.metadata, request.metadata)
    touched = [run.in_words("field", field) for field, value in was.items() if getattr(encounter, field) != value]
    run.record(EncounterEdited(run.caller, encounter, touched))
