"""What `GET /v1/games/{game}` says of a player's rights, against what the engine refuses."""

import copy

import pytest

from app.engine.commands.editing import Right
from app.engine.commands.registry import commands_of
from app.engine.commands.rights import rights_of
from app.engine.model.refusals import Forbidden, Refusal
from app.http.openapi import standalone_schema
from app.sdk.testing import Table
from tests.support.random_games import GAMES

games = pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)


class Owner:
    """A player with one character, under `approve_characters`. What they try is never kept."""

    def __init__(self, rules, *, trusted, approved):
        self.table = table = Table(rules, approve_characters=True)
        self.id, self.other = table.member(trusted=trusted), table.member("Ben")
        made = table.do("create_character", rules.sheet.example, by=self.id)
        self.character = made["characters"][0]["id"]
        if approved:
            table.answer(made)

    def is_refused(self, command, bodies, on=""):
        """None if no body is both well formed and a change."""
        verdicts = set()
        for body in bodies:
            table = copy.deepcopy(self.table, {id(self.table.rules): self.table.rules})
            try:
                if not table.do(command, body, by=self.id, on=on).get("unchanged"):
                    return False
            except Forbidden:
                verdicts.add(True)
            except Refusal:
                pass
        return True if verdicts else None

    def values(self, field, schema, defs):
        """Some that the schema allows. None of them is blank."""
        schema = defs[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        if field == "owner":
            return [self.other]
        if "properties" in schema:
            needed = schema.get("required") or list(schema["properties"])[:1]
            return [{name: self.values(name, schema["properties"][name], defs)[0] for name in needed}]
        if schema["type"] == "array":
            return [[item] for item in self.values("", schema["items"], defs)]
        if schema["type"] == "object":
            return [{"force": value} for value in self.values("", schema["additionalProperties"], defs)]
        return schema.get("enum") or {"boolean": [True, False], "string": ["x"]}.get(schema["type"], [2, 30])

    def refused_fields(self, command, base, on=""):
        """And those that could be tried."""
        schema = standalone_schema(command.request)
        verdicts = {}
        for field, described in schema["properties"].items():
            values = self.values(field, described, schema.get("$defs")) if field != "clear" else []
            bodies = [base | {field: value} for value in values if value != base.get(field)]
            verdicts[field] = self.is_refused(command.name, bodies, on)
        return {field for field in verdicts if verdicts[field]}, {f for f in verdicts if verdicts[f] is not None}


def said_to_be_refused(rights, trusted, approved):
    held_back = {*rights.gm_fields, *(() if trusted else rights.judgments)}
    return held_back if approved else held_back - set(rights.draft_fields)


@games
@pytest.mark.parametrize(("trusted", "approved"), [(True, True), (False, True), (False, False)])
def test_an_edit_is_refused_for_the_fields_that_are_listed_and_no_others(rules, trusted, approved):
    owner, commands = Owner(rules, trusted=trusted, approved=approved), commands_of(rules)
    edits = {"edit_character": owner.character}
    for name, command in commands.items():
        if command.names_an_item and (items := owner.table.sheet(owner.character).get(command.path.split("/")[2])):
            edits[name] = f"{owner.character}/{items[-1].get('id') or items[-1]['key']}"
    for name, on in edits.items():
        rights = rights_of(rules, commands[name])
        if name.startswith("delete_"):
            barred = rights.once_approved is Right.GM or (rights.once_approved is Right.JUDGE and not trusted)
            assert owner.is_refused(name, [{}], on) == (barred and approved), name
            continue
        refused, tried = owner.refused_fields(commands[name], {}, on)
        assert len(tried) > len(commands[name].request.model_fields) / 3, name
        assert refused == said_to_be_refused(rights, trusted, approved) & tried, name


@games
def test_a_new_character_is_refused_for_the_fields_that_are_listed_and_no_others(rules):
    owner, command = Owner(rules, trusted=True, approved=True), commands_of(rules)["create_character"]
    refused, _ = owner.refused_fields(command, rules.sheet.example)
    # A PC has only the one visibility.
    assert refused | {"visibility"} == set(rights_of(rules, command).gm_fields)


@games
def test_only_the_gm_describes_a_gift(rules):
    owner, command = Owner(rules, trusted=True, approved=True), commands_of(rules)["give"]
    schema, listed = standalone_schema(command.request), rights_of(rules, command).gm_fields
    assert "detail" in listed
    for field in listed:
        gift = {"item": "Rope", field: owner.values(field, schema["properties"][field], schema.get("$defs"))[0]}
        assert owner.is_refused("give", [gift | {"to": owner.character}, gift | {"from": owner.character}])


def test_only_the_gm_forces_the_end_of_a_turn():
    rules = GAMES["freeform"]
    owner, command = Owner(rules, trusted=True, approved=True), commands_of(rules)["end_turn"]
    fight = owner.table.do(
        "create_encounter", name="Fight", participants=[{"character": owner.character, "initiative": 3}]
    )
    (encounter,) = owner.table.do("start_encounter", on=fight["encounters"][0]["id"])["encounters"]
    body = {"turn": encounter["turn"], "force": False, "group": False}
    assert owner.refused_fields(command, body, encounter["id"])[0] == set(rights_of(rules, command).gm_fields)
