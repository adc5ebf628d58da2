"""Gear and its Nominal Die."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from app.games.sol_fracta.ranges import Zone
from app.sdk import Doc, Flag, Name, Phrase, Word, invalid, say
from app.sdk.kits.items import Listed, item_among

PERSONAL_SCALE = (0, 2, 4, 6, 8, 10)
VEHICLE_SCALE = (*PERSONAL_SCALE, 12, 20)


class GearKind(Word):
    WEAPON = "weapon"
    ARMOR = "armor"
    SHIELD = "shield"
    TOOL = "tool"


GearName = Annotated[Name, item_among("gear")]
WeaponName = Annotated[Name, item_among("gear", kind=GearKind.WEAPON.value)]


class Gear(Listed):
    kind: GearKind
    nd: Annotated[int, Field(strict=True, ge=0, le=VEHICLE_SCALE[-1], multiple_of=2)]
    """2 to 10 in steps of 2, or 0 once destroyed. A `vehicle` may also be 12 or 20."""
    range: Zone | None = None
    """A weapon's optimal zone. Melee unless set. On other gear it is kept, and no rule reads it."""
    damage_dice: Annotated[int, Field(strict=True, ge=1, le=10)] | None = None
    """How many dice a weapon rolls when its owner attacks. One unless set. Return damage goes by the outcome
    alone, so on an NPC's weapon this is kept and no rule reads it."""
    bypassable: Flag | None = None
    """Whether a surprise attack gets past armor. It does unless this is false."""
    worn: Flag | None = None
    """False for armor or a shield that is only carried: it neither absorbs nor wears. The owner may change this."""
    vehicle: Flag | None = None
    """Whether it is a vehicle or part of one, whose scale goes on to D12 and D20."""

    owner_edits = ("worn",)

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        only_for = {"damage_dice": GearKind.WEAPON, "bypassable": GearKind.ARMOR}
        for field, kind in only_for.items():
            if getattr(self, field) is not None and self.kind is not kind:
                raise invalid(field, f"This is only for the kind {kind}", say("only_for_gear", kind=kind))
        if self.worn is not None and not self.protects:
            raise invalid("worn", "This is only for armor or a shield", say("only_for_protection"))
        if self.nd not in self.scale:
            raise invalid("nd", "Only a vehicle goes above 10, and then to 12 or 20", say("only_a_vehicle_above_10"))
        return self

    @property
    def protects(self) -> bool:
        return self.kind in (GearKind.ARMOR, GearKind.SHIELD)

    @property
    def scale(self) -> tuple[int, ...]:
        return VEHICLE_SCALE if self.vehicle else PERSONAL_SCALE

    @property
    def optimal(self) -> Zone:
        return self.range or Zone.MELEE

    @property
    def detail(self) -> Phrase:
        reach = self.optimal if self.kind is GearKind.WEAPON else None
        detail = say("gear_detail", nd=self.nd, kind=self.kind, range=reach)
        if self.vehicle:
            detail = say("vehicle_detail", detail=detail)
        return say("carried_detail", detail=detail) if self.worn is False else detail

    def changed_in_play(self, sheet: Doc) -> Doc:
        return {"worn": self.worn} if self.worn is not None and sheet["kind"] == self.kind else {}

    def move(self, steps: int) -> int:
        """Up or down the scale, on which D0 is below D2. Returns how many steps it went."""
        was = self.scale.index(self.nd)
        now = max(0, min(was + steps, len(self.scale) - 1))
        self.nd = self.scale[now]
        return abs(now - was)
