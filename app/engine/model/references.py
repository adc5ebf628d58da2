"""Fields that name something. Their schemas say what, so that a form can offer the choices."""

from typing import Annotated, Any

from pydantic import Field

from app.engine.model.fields import SOME_CHARACTER, Id, Model, Name

KEYWORD = "x-refers-to"
AMONG = "x-among"


def refers_to(what: str) -> Any:
    """`sheet/FIELD` is a key of that map, or an id in that list, on the acting character's sheet."""
    return Field(json_schema_extra={KEYWORD: what})


def item_among(field: str, **values: str) -> Any:
    """An item that is in that list of the sheet, and has those values there."""
    return Field(json_schema_extra={KEYWORD: "item", AMONG: {"list": field, "where": {**values}}})


CharacterId = Annotated[Id, refers_to("character")]
OtherCharacterId = Annotated[Id, Field(json_schema_extra={KEYWORD: "character", AMONG: {"except": "actor"}})]
EncounterId = Annotated[Id, refers_to("encounter")]
MemberId = Annotated[Id, refers_to("member")]
RequestId = Annotated[Id, refers_to("request")]
EffectId = Annotated[Id, refers_to("effect")]
RollId = Annotated[Id, refers_to("roll")]
TurnId = Annotated[Id, refers_to("turn")]
ItemName = Annotated[Name, refers_to("item")]


class OneCharacter(Model):
    character: CharacterId

    example = {"character": SOME_CHARACTER}
