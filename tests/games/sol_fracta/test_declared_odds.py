"""The preview of a declaration."""

import pytest

from tests.games.sol_fracta.party import Party, blade, gun


def scene(**raider):
    table = Party(strict_turns=True)
    table.bo, table.raider = table.pc(gear=[gun("long")]), table.npc(**raider)
    table.fight = table.encounter(table.bo, table.raider, range="short")
    return table


def foresee(table, **body):
    return table.preview("declare", by=table.ana, on=table.fight, actor=table.bo, essence="biological", **body)


@pytest.mark.parametrize("command", ["attack", "heal", "check"])
def test_it_is_the_preview_of_the_roll_that_is_declared(command):
    table = scene()
    body = {"spend_ev": 1} | ({} if command == "check" else {"target": table.raider})
    preview = foresee(table, command=command, **body)
    assert preview["odds"]
    assert preview == table.foresee(command, table.bo, **body)


def test_it_counts_the_judgments_that_declaring_again_would_keep():
    table = scene()
    table.declare(table.fight, table.bo, by=table.ana, command="heal", target=table.raider)
    table.do("judge", on=table.fight, actor=table.bo, difficulty=-2, has_resource=True)
    assert foresee(table, command="heal", target=table.raider)["target_number"] == 3
    assert foresee(table)["target_number"] == 5


def test_a_roll_that_is_still_open_does_not_refuse_it():
    table = scene()
    assert table.check(table.bo, [6], pause="always")["decisions"]
    assert foresee(table)["odds"]


def test_it_is_the_same_whatever_the_gm_keeps_secret():
    plain, secret = scene(), scene(max_ev=3, gear=[blade()])
    secret.do("start_effect", name="Cursed", target=secret.bo, duration="until_ended", disadvantage=2, visibility="gm")
    assert foresee(plain, target=plain.raider) == foresee(secret, target=secret.raider)
