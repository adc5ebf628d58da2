"""Which fields of a command a player is refused for their own character, so that a form can leave them out."""

from collections.abc import Sequence
from typing import NamedTuple

from app.engine.commands.characters import create_character, edit_character
from app.engine.commands.editing import GM_FIELDS, Right, owners_fields_of, right_to_edit
from app.engine.commands.items import SheetList, list_edited_by
from app.engine.commands.sheets import editable_fields
from app.engine.state.ruleset import Command, Ruleset


class Rights(NamedTuple):
    gm_fields: Sequence[str] = ()
    # For the GM or a trusted player.
    judgments: Sequence[str] = ()
    # Those of either kind that are the owner's until the character is approved.
    draft_fields: Sequence[str] = ()
    # What the command as a whole takes, once the character is approved.
    once_approved: Right = Right.OWNER


def rights_of(rules: Ruleset, command: Command) -> Rights:
    if command.name == create_character.name:
        return Rights([*GM_FIELDS, *rules.character.granted_by_gm])
    if command.name == edit_character.name:
        return _of_a_sheet(rules)
    if listed := list_edited_by(command):
        return _of_an_item(rules, listed, command)
    request = command.request
    return Rights(request.gm_fields, [*request.judgments, *request.judged_by_handler])


def _of_a_sheet(rules: Ruleset) -> Rights:
    approved = {field: right_to_edit(rules, field, unapproved=False) for field in editable_fields(rules)}
    held_back = [field for field, right in approved.items() if right is not Right.OWNER]
    return Rights(
        [field for field in held_back if approved[field] is Right.GM],
        [field for field in held_back if approved[field] is Right.JUDGE],
        [field for field in held_back if right_to_edit(rules, field, unapproved=True) is Right.OWNER],
    )


def _of_an_item(rules: Ruleset, listed: SheetList, command: Command) -> Rights:
    right = right_to_edit(rules, listed.field, unapproved=False)
    fields = [field for field in command.request.model_fields if field not in ("clear", listed.key)]
    if right is Right.GM:
        return Rights(gm_fields=fields, draft_fields=fields, once_approved=right)
    if right is Right.OWNER:
        return Rights()
    judged = [field for field in fields if field not in owners_fields_of(listed.model)]
    return Rights(judgments=judged, draft_fields=judged, once_approved=right if judged == fields else Right.OWNER)
