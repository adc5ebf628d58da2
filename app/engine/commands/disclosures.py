"""The GM opens the past, so that players can check it. The entry names what is opened, and exports do the rest."""

from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import Field, model_validator

from app.engine.facts.phrases import Phrase, say
from app.engine.model.fields import SOME_CHARACTER, Doc, Flag, Model, invalid
from app.engine.model.references import CharacterId, EncounterId
from app.engine.rolls.run import Run
from app.engine.state.entities import Encounter
from app.engine.state.records import entity_key
from app.engine.state.ruleset import built_in


class NewDisclosure(Model):
    """Name at least one of `characters`, `encounter` and `everything`."""

    characters: Annotated[list[CharacterId], Field(min_length=1, max_length=500)] | None = None
    """Their sheets, and the entries that rest on nobody else's secrets. A removed character can be named too."""
    encounter: EncounterId | None = None
    """The same for all who took part in it, the hidden included."""
    everything: Flag = False
    """All characters, and private and blind rolls too."""
    notes: Flag = False
    """The GM's notes on those characters as well, and their journals, even those since changed or cleared."""
    dry_run: Flag = False
    """Answer with what would be opened, and write nothing."""

    example = {"characters": [SOME_CHARACTER]}

    @model_validator(mode="after")
    def _check_scope(self) -> Self:
        if not (self.characters or self.encounter or self.everything):
            raise invalid(
                "characters", "Name characters or an encounter, or send `everything: true`", say("disclose_what")
            )
        return self


@built_in("POST disclosures", who="gm", of_game=False)
def disclose(run: Run, request: NewDisclosure) -> None:
    """Disclose secrets of the past

    From now on every member's export holds what was sealed about these characters, up to this entry, so that players
    can check it. Later entries are sealed as usual. It cannot be undone.
    """
    ids = [run.require_visible("character", id, "characters", or_gone=True).id for id in request.characters or ()]
    if request.encounter:
        ids += took_part(run.encounters[run.require_visible("encounter", request.encounter, "encounter").id])
    run.discloses = scope_of(run, ids, everything=request.everything, notes=request.notes)
    run.story.tell(announcement(run.caller.name, run.discloses))


def took_part(encounter: Encounter) -> list[str]:
    return [*encounter.cast, *(encounter.departed or ())]


def scope_of(run: Run, ids: Iterable[str], *, everything: bool = False, notes: bool = False) -> Doc:
    """The API's Disclosure."""
    records = (run.before.get(entity_key("character", id)) for id in sorted(set(ids)))
    characters = [{"id": record.id, "name": record.full["name"]} for record in records if record and not everything]
    return {"through": run.moment.seq, "characters": characters, "everything": everything, "notes": notes}


def announcement(gm: str, scope: Doc) -> Phrase:
    names = [character["name"] for character in scope["characters"]]
    return say("discloses", gm=gm, characters=names, everything=scope["everything"], notes=scope["notes"])
