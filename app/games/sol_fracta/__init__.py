"""Sol Fracta, by Zero Cooldown Publishing. This implementation is unofficial."""

from app.games.sol_fracta import (
    astral,
    checks,
    combat,
    consequences,
    cycles,
    declarations,
    effects,
    exchanges,
    gm_tools,
    healing,
    judging,
    scenes,
    things,
)
from app.games.sol_fracta.demo import SCENE
from app.games.sol_fracta.encounter import Encounter
from app.games.sol_fracta.grading import Outcome
from app.games.sol_fracta.rulings import RULINGS
from app.games.sol_fracta.samples import SAMPLES
from app.games.sol_fracta.sheet import Character, Sheet, Status
from app.games.sol_fracta.table import HouseRules, Table
from app.games.sol_fracta.vital_energy import NearDeath
from app.sdk import Ruleset
from app.sdk.kits.approval import UNAPPROVED
from app.sdk.kits.inventory import LeftOver

RULESET = Ruleset(
    id="sol-fracta",
    name="Sol Fracta",
    description="Roll d10s under Essence + Skill. The game is Zero Cooldown Publishing's; Rollbook is unofficial.",
    sheet=Sheet,
    character=Character,
    house_rules=HouseRules,
    table=Table,
    encounter=Encounter,
    commands=(
        checks.check,
        combat.attack,
        healing.heal,
        astral.spend_astral_essence,
        cycles.end_cycle,
        cycles.care,
        consequences.add_consequence,
        gm_tools.request_roll,
        gm_tools.damage,
        gm_tools.restore,
        gm_tools.degrade,
        gm_tools.repair,
        gm_tools.impose_fatigue,
        effects.start_effect,
        effects.remove_effect,
        things.adjust,
        things.give,
        scenes.create_encounter,
        scenes.join_encounter,
        scenes.leave_encounter,
        scenes.set_range,
        declarations.declare,
        declarations.withdraw,
        judging.judge,
        exchanges.resolve,
        scenes.end_encounter,
    ),
    procedures=(checks.CheckRoll, combat.AttackRoll, healing.HealRoll),
    questions=(consequences.Consequence, NearDeath, astral.Flashback, LeftOver),
    outcomes=list(Outcome),
    statuses=[*Status, UNAPPROVED],
    out_statuses=(Status.OUT_OF_ACTION, Status.LOST),
    rolls_under=True,
    after_edit=cycles.after_edit,
    after_leaving=scenes.after_leaving,
    rulings=RULINGS,
    demo=SCENE,
    samples=SAMPLES,
    revisions={
        2: "Names match without accents. Déjà vu, Near-Death and declaring again follow new rulings.",
        3: "An encounter lists the ranges of its pairs, and a consequence says whose gear it wears down.",
    },
    text=__name__,
)
