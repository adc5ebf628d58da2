import pytest

from tests.games.sol_fracta.party import PARTIAL, Party, blade, d10, gun, item, options, roll_of


@pytest.mark.parametrize(
    ("action", "body", "damage", "dealt", "taken"),
    [
        pytest.param([3, 3], {"advantage": 1}, [4, 5], 9, 0, id="critical success adds a die"),
        pytest.param([1], {}, [4], 4, 0, id="total success"),
        pytest.param([3], {}, [2, 6], 6, 2, id="partial success, the lower first"),
        pytest.param([3], {}, [6, 2], 6, 2, id="partial success, the lower second"),
        pytest.param([3], {}, [4, 4], 4, 4, id="partial success, a tie"),
        pytest.param([8], {}, [4], 0, 4, id="failure"),
        pytest.param([8, 8], {"disadvantage": 1}, [4, 5], 0, 9, id="critical failure adds a die"),
    ],
)
def test_the_damage_table_in_one_call_with_return_damage_as_the_consequence(table, action, body, damage, dealt, taken):
    bo, raider = table.pc(), table.npc()
    receipt = table.attack(bo, raider, script=d10(*action, *damage), **body)
    assert (table.ev(raider), table.ev(bo), receipt["decisions"]) == (50 - dealt, 10 - taken, [])


@pytest.mark.parametrize("damage", [[5, 7], [7, 5]])
def test_worked_example_of_a_partial_success(table, damage):
    bo, raider = table.pc(gear=[blade(6)]), table.npc()
    table.attack(bo, raider, [3, 8], damage)
    assert (table.ev(raider), table.ev(bo), table.nds(bo)) == (43, 5, [4])


def test_an_attack_reads_as_a_story(table):
    bo = table.pc(gear=[blade(6), item("armor", 4, "Vest")])
    assert table.attack(bo, table.npc(visibility="public"), [3, 8], [5, 7])["summary"] == (
        "Bo attacks Raider with Blade and rolls 3, 8 (keeps 3) against SR 5: Partial Success. "
        "Bo hits Raider for 7. Raider loses 7 EV (now 43/50). Bo's Blade drops from D6 to D4. "
        "Raider strikes back for 5. Bo's Vest absorbs 4, leaving 1. Bo's Vest drops from D4 to D2. "
        "Bo loses 1 EV (now 9/10)."
    )


def test_with_a_spend_it_is_two_calls_and_damage_dice_wait_for_the_second(table):
    bo, raider = table.pc(), table.npc()
    opened = table.attack(bo, raider, pause="if_useful", script=d10(6))
    assert roll_of(table.answer(opened, "spend_ev_1", script=d10(8, 2)))["outcome"] == PARTIAL
    assert (table.ev(raider), table.ev(bo)) == (42, 7)


def test_with_physical_dice_each_option_names_the_damage_dice_that_follow(table):
    bo, raider = table.pc(), table.npc()
    opened = table.attack(bo, raider, [6], pause="if_useful", by=table.ana)
    assert {id: o["dice_needed"][0]["count"] for id, o in options(opened).items()} == {
        "accept": 1,
        "spend_ev_1": 2,
        "spend_ev_10": 1,
    }
    table.answer(opened, "spend_ev_1", dice={"damage": [8, 2]}, by=table.ana)
    assert (table.ev(raider), table.ev(bo)) == (42, 7)


def test_damage_dice_once_asked_for_are_taken_though_the_target_has_fallen(table):
    raider = table.npc()
    waiting = table.attack(table.pc(ev=3), raider, [9], pause="if_useful")
    table.hurt(raider)
    assert "strikes back for 2" in table.answer(waiting, dice={"damage": [2]})["summary"]


def test_spending_all_and_then_being_hit_is_one_wound(table):
    bo, raider = table.pc(ev=1), table.npc()
    table.answer(table.attack(bo, raider, [6], pause="if_useful"), "spend_ev_1", dice={"damage": [8, 5]})
    assert (table.ev(raider), table.vitals(bo)) == (42, (0, 9))


@pytest.mark.parametrize(
    ("gear", "damage", "nds", "lost"),
    [
        pytest.param([item("armor", 6)], 5, [6], 0, id="worked: D6 against 5"),
        pytest.param([item("armor", 6)], 6, [4], 0, id="worked: D6 against 6"),
        pytest.param([item("armor", 6)], 12, [2], 6, id="worked: D6 against 12"),
        pytest.param([item("shield", 4), item("armor", 6)], 13, [0, 4], 3, id="worked: shield and armor"),
        pytest.param([item("armor", 6), item("shield", 4)], 5, [6, 2], 0, id="the shield is first"),
        pytest.param([item("armor", 2)], 20, [0], 18, id="below D2 is D0"),
        pytest.param([item("armor", 0), item("tool", 8)], 5, [0, 8], 5, id="wrecks and tools stop nothing"),
    ],
)
def test_shields_absorb_before_armor_and_ev_takes_the_rest(table, gear, damage, nds, lost):
    raider = table.npc(gear=gear)
    table.do("damage", character=raider, amount=damage)
    assert (table.nds(raider), table.ev(raider)) == (nds, 50 - lost)


def test_several_dice_are_one_hit(table):
    raider = table.npc(gear=[item("armor", 6)])
    table.attack(table.pc(), raider, [2, 2], [5, 5], advantage=1)
    assert (table.nds(raider), table.ev(raider)) == ([4], 46)


@pytest.mark.parametrize(
    ("nd", "action", "damage", "left"),
    [
        pytest.param(6, [1, 8], [5], 6, id="under its ND"),
        pytest.param(6, [1, 8], [6], 4, id="at its ND, before armor"),
        pytest.param(4, [2, 2], [10, 10], 2, id="one step at most"),
        pytest.param(6, [2, 2], [3, 3], 4, id="the critical die counts"),
        pytest.param(2, [1, 8], [2], 0, id="destroyed"),
        pytest.param(2, [8, 9], [9], 2, id="not by return damage"),
    ],
)
def test_a_weapon_wears_when_its_damage_reaches_its_nd(table, nd, action, damage, left):
    bo = table.pc(gear=[blade(nd)])
    table.attack(bo, table.npc(gear=[item("armor", 10)]), action, damage)
    assert table.nds(bo) == [left]


@pytest.mark.parametrize(
    ("action", "damage", "dealt", "taken", "nds"),
    [
        pytest.param([1, 8], [3, 7], 10, 0, [6, 4], id="each wears by its own die"),
        pytest.param([2, 2], [3, 5, 3], 11, 0, [4, 6], id="the critical die is the first's"),
        pytest.param([3, 8], [4, 5, 2], 9, 2, [6, 6], id="the lowest of three hits the PC"),
        pytest.param([3, 8], [4, 1, 9], 13, 1, [6, 4], id="the extra die takes the lowest's place"),
        pytest.param([8, 9], [4], 0, 4, [6, 6], id="failure is still one die"),
    ],
)
def test_two_weapons_roll_a_die_each_for_one_advantage(table, action, damage, dealt, taken, nds):
    bo, raider = table.pc(gear=[blade(6), item("weapon", 6, "Axe")]), table.npc()
    table.attack(bo, raider, action, damage, weapons=["blade", "axe"])
    assert (table.ev(raider), table.ev(bo), table.nds(bo)) == (50 - dealt, 10 - taken, nds)


@pytest.mark.parametrize(("weapons", "arms", "action"), [(None, "with Gun", [1, 8]), ([], "unarmed", [1])])
def test_the_first_intact_weapon_is_used_unless_the_list_is_empty(table, weapons, arms, action):
    bo = table.pc(gear=[blade(0), gun("short"), item("weapon", 6, "Axe")])
    assert arms in table.attack(bo, table.npc(), action, [9], weapons=weapons)["summary"]
    assert table.nds(bo) == [0, 10, 6]


@pytest.mark.parametrize(("weapon", "body"), [(blade(damage_dice=3), {}), (blade(), {"damage_dice": 3})])
def test_the_sheet_or_the_gm_sets_the_number_of_dice(table, weapon, body):
    raider = table.npc()
    table.attack(table.pc(gear=[weapon]), raider, script=d10(1, 8, 2, 3, 4), **body)
    assert table.ev(raider) == 41


@pytest.mark.parametrize(
    ("weapons", "status", "code"),
    [
        (["blade"], 409, "destroyed"),
        (["armor"], 409, "not_a_weapon"),
        (["gun", "GUN"], 422, "invalid_request"),
        (["gun", "blade", "armor"], 422, "invalid_request"),
        (["axe"], 422, "unknown_name"),
    ],
)
def test_weapons_that_are_refused(table, refused, weapons, status, code):
    bo, raider = table.pc(gear=[blade(0), gun("short"), item("armor", 4)]), table.npc()
    with refused(status, code):
        table.attack(bo, raider, weapons=weapons)


def test_nobody_attacks_themselves(table, refused):
    bo = table.pc()
    with refused(409, "own_target"):
        table.attack(bo, bo)


@pytest.mark.parametrize(
    ("gives", "body", "edge"),
    [
        (True, {}, 1),
        (True, {"gear": "Tool"}, 1),
        (False, {}, 0),
        (False, {"gear": "Blade"}, 0),
        (False, {"gear": "Tool"}, 1),
    ],
)
def test_weapon_gives_advantage_decides_whether_a_weapon_is_suited_gear(gives, body, edge):
    table = Party(weapon_gives_advantage=gives)
    assert table.edge("attack", table.pc(gear=[blade(), item("tool", 4)]), target=table.npc(), **body) == edge


def test_under_weapon_nd_a_weapon_rolls_its_own_die_and_return_damage_is_a_d10():
    table = Party(damage_die="weapon_nd")
    bo, raider = table.pc(gear=[blade(4)]), table.npc()
    table.attack(bo, raider, script=[*d10(3, 8), (4, 3), (10, 2)])
    table.attack(bo, raider, [1, 8], surprise=True)
    assert (table.ev(raider), table.ev(bo), table.nds(bo)) == (43, 8, [2])


@pytest.mark.parametrize(
    ("nd", "damage", "dealt", "why"),
    [(2, [1, 9], 2, ", and the weapon's ND holds the 9 to 2"), (6, [1, 5], 5, ""), (6, [4, 1], 4, "")],
)
def test_under_weapon_nd_a_partial_success_deals_no_more_than_the_weapon_could(nd, damage, dealt, why):
    table = Party(damage_die="weapon_nd")
    bo, raider = table.pc(gear=[blade(nd)]), table.npc()
    steps = {step["rule"]: step["text"] for step in roll_of(table.attack(bo, raider, [3, 8], damage))["steps"]}
    assert (table.ev(raider), table.ev(bo)) == (50 - dealt, 9)
    assert steps["split"].endswith(f"the lowest goes against Bo{why}")


@pytest.mark.parametrize(("action", "damage"), [([8], [4]), ([3], [4, 6])])
def test_return_damage_is_the_tables_die_whatever_the_targets_weapon_rolls(table, action, damage):
    bo = table.pc()
    table.attack(bo, table.npc(gear=[blade(damage_dice=3)]), action, damage)
    assert table.ev(bo) == 6


@pytest.mark.parametrize(
    ("zones", "at", "off"),
    [
        (["medium"], None, 0),
        (["medium"], "medium", 0),
        (["medium"], "long", 1),
        (["medium"], "melee", 2),
        (["melee"], "far", 4),
        (["short", "long"], "short", 2),
        ([], "short", 1),
    ],
)
def test_each_zone_from_optimal_is_a_disadvantage_by_the_worse_weapon(zones, at, off):
    table = Party(weapon_gives_advantage=False)
    bo = table.pc(gear=[item("weapon", 6, zone, range=zone) for zone in zones])
    assert table.edge("attack", bo, target=table.npc(), weapons=zones, range=at) == -off


@pytest.mark.parametrize(
    ("rule", "at", "direct"),
    [
        ("optimal_or_closer", "melee", True),
        ("optimal_or_closer", "medium", False),
        ("optimal_only", "melee", False),
        ("optimal_only", "medium", False),
    ],
)
def test_an_indirect_hit_spares_ev_and_gear_and_leaves_a_consequence(rule, at, direct):
    table = Party(direct_range=rule)
    bo, raider = table.pc(gear=[gun("short", 6)]), table.npc(gear=[item("armor", 2)])
    table.attack(bo, raider, range=at, script=d10(1, 9) if direct else d10(1))
    after = table.ev(raider), table.nds(raider), table.nds(bo), len(table.waiting("consequence"))
    assert after == ((43, [0], [4], 0) if direct else (50, [2], [6], 1))


def test_an_indirect_consequence_falls_on_whoever_was_hit(table):
    raider = table.npc(gear=[item("armor", 6)])
    table.answer(table.attack(table.pc(gear=[gun("short")]), raider, [1], range="medium"), "gear", item="armor")
    assert table.nds(raider) == [4]


def test_a_consequence_says_whose_gear_it_wears_down(table):
    bo, raider = table.pc(gear=[gun("short")]), table.npc()
    table.attack(bo, raider, [1], range="medium")
    table.check(bo, script=d10(6))
    owed = table.waiting("consequence")
    assert [{o["id"]: o["item_of"] for o in each["options"] if "item_of" in o} for each in owed] == [
        {"gear": raider},
        {"gear": bo},
    ]


@pytest.mark.parametrize(
    ("gear", "reaches"), [([], True), ([gun("long")], True), ([blade()], False), ([gun("long", 0)], False)]
)
def test_return_damage_is_judged_by_the_npcs_own_weapon(table, gear, reaches):
    bo = table.pc(gear=[gun("long")])
    table.attack(bo, table.npc(gear=gear), range="long", script=d10(8, 9, 4) if reaches else d10(8, 9))
    assert (table.ev(bo), len(table.waiting("consequence"))) == ((6, 0) if reaches else (10, 1))


def test_of_two_weapons_one_beyond_direct_range_adds_no_die(table):
    bo, raider = table.pc(gear=[blade(), gun("short")]), table.npc()
    table.attack(bo, raider, weapons=["blade", "gun"], range="short", script=d10(1, 7))
    assert (table.ev(raider), table.nds(bo)) == (43, [6, 10])


@pytest.mark.parametrize(
    ("how", "dice", "dealt", "taken", "owed"),
    [
        ("surprise", [2, 2], 20, 0, 0),
        ("surprise", [1, 8], 10, 0, 0),
        ("surprise", [3, 8, 4], 10, 4, 0),
        ("surprise", [8, 9, 4], 0, 4, 0),
        ("helpless", [3, 8], 10, 0, 1),
        ("helpless", [8, 9], 0, 0, 1),
    ],
)
def test_surprise_is_rolled_for_and_deals_the_maximum_past_shield_and_armor(table, how, dice, dealt, taken, owed):
    bo, raider = table.pc(gear=[blade()]), table.npc(gear=[item("shield", 4), item("armor", 6)])
    table.attack(bo, raider, script=d10(*dice), **{how: True})
    assert (table.ev(raider), table.nds(raider), table.ev(bo)) == (50 - dealt, [4, 6], 10 - taken)
    assert len(table.waiting("consequence")) == owed


def test_armor_that_cannot_be_bypassed_counts_against_surprise(table):
    raider = table.npc(gear=[item("armor", 6, bypassable=False)])
    table.attack(table.pc(), raider, [1], surprise=True)
    assert (table.ev(raider), table.nds(raider)) == (46, [4])


def test_an_npc_strikes_back_as_it_falls_and_not_after(table):
    bo, raider = table.pc(), table.npc(ev=1)
    table.attack(bo, raider, [3], [6, 2])
    table.attack(bo, raider, script=d10(8))
    assert (table.ev(raider), table.ev(bo)) == (0, 8)


def test_between_pcs_one_rolls_and_either_can_be_wounded(table):
    bo, cy = table.pc(ev=4), table.pc("Cy", ev=4)
    table.attack(bo, cy, [3], [6, 5])
    assert (table.vitals(bo), table.vitals(cy)) == ((0, 9), (0, 9))


def test_a_range_on_gear_that_is_no_weapon_is_kept_and_ignored(table):
    bo = table.pc(gear=[item("tool", 4, range="far"), blade()])
    assert table.sheet(bo)["gear"][0]["range"] == "far"
    assert table.edge("attack", bo, target=table.npc(), gear="tool", range="melee") == 1
