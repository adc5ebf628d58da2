// Sends each form of play that no scene has needed. coverage.last.mjs tells when one is missing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./campaign.mjs";
import { caughtUp, fight, lastEntry, onCharacter, onEncounter, roll, send, through } from "./play-steps.mjs";

const open = await stage(test);

// Each way to a form takes the command's name, and checks that the log then ends with it.
async function atTheGmsDesk(t, gameId) {
  const table = await open(t, gameId, { seated: ["gm"] });
  const { gm, api, game } = table;
  const way = (work) => async (command, ...given) => {
    await caughtUp(gm);
    await work(game.labels[`command.${command}`], ...given);
    assert.equal((await lastEntry(api)).type, command);
  };
  return {
    ...table,
    tool: way((title, values, name = title) => through(gm, name, gm.part("GM tools"), values)),
    on: way((title, name, values) => onCharacter(gm, name, title, values)),
    manage: way((title, values) => onEncounter(gm, title, values)),
    as: way(async (title, name, values) => (await gm.press(`Act as ${name}`), roll(gm, title, values))),
    click: way(async (title, name = title) => (await gm.press(name), gm.idle())),
    way,
  };
}

test("the forms of Sol Fracta", async (t) => {
  const { tool, on, manage, as } = await atTheGmsDesk(t, "sol-fracta");
  await tool("edit_house_rules", { ea_per_cycle: 2 });
  await tool("adjust", { by: 1 }, "Adjust the table's resources");
  await tool("give", { to: "Sable", item: "Brass key" }, "Grant an item");
  await on("damage", "Sable", { amount: 10 });
  await on("care", "Sable");
  await on("restore", "Sable", { amount: 1 });
  await on("impose_fatigue", "Sable");
  await on("degrade", "Sable", { item: "Coil rifle" });
  await on("repair", "Sable", { item: "Coil rifle" });
  await as("heal", "Teo Marsh", { target: "Sable", pause: "Never" });
  await as("attack", "Ilse Varga", { target: "Cargo crawler", pause: "Never" });
  await tool("add_consequence", { kind: "Setting", text: "The lights fail" });
  await tool("create_encounter", { name: "The hold", participants: ["Teo Marsh", "Wreck raider"] });
  await manage("edit_encounter", { name: "The cargo hold" });
  await manage("join_encounter", { character: "Sentry drone" });
  await manage("set_range", { range: "Long", between: ["Teo Marsh", "Sentry drone"] });
  await on("leave_encounter", "Sentry drone");
  await tool("request_roll", { characters: ["Ilse Varga"] });
});

test("the forms of Sol Fracta's exchanges and corrections", async (t) => {
  const table = await atTheGmsDesk(t, "sol-fracta");
  const { gm, api, id, on, manage, way } = table;
  await api.run("check", { actor: id("Sable"), essence: "social", dice: { action: [1] } });
  await way(() => through(gm, /^Amend/, gm.part("Log"), { difficulty: 1 }))("amend");
  const ids = await fight(table, "Ilse Varga", "Wreck raider");
  const declare = () => api.run("declare", { actor: id("Ilse Varga"), essence: "social" }, ids);
  await declare();
  await on("withdraw", "Ilse Varga");
  await declare();
  await manage("resolve", { pause: "Never" });
});

test("the forms of Surge d20 outside a fight", async (t) => {
  const { gm, api, id, tool, on, as, way } = await atTheGmsDesk(t, "surge-d20");
  await api.run("put_weapon", { name: "Pistol", kind: "ranged", damage: 4, capacity: 6, loaded: 1 }, { character: id("Oriel"), item: "pistol" });
  await tool("edit_house_rules", { magic_defense_base: 0 });
  await tool("start_session");
  await tool("give", { to: "Oriel", item: "Brass key" }, "Grant an item");
  await on("reload", "Oriel", { weapon: "Pistol" });
  await as("power", "Oriel", { power: "Arc lash", target: "Vault ogre", dice: { d20: 15 } });
  await on("reroll", "Oriel", { dice: { d20: 16 } });
  await on("second_wind", "Oriel");
  await on("award_flaw", "Oriel", { text: "She opened it" });
  await as("resistance", "Brannock", { attribute: /^Frame/, target_number: 5, dice: { d20: 15 } });
  await tool("hazard", { targets: ["Vault ogre"], damage: 2, damage_type: "Energy", target_number: 10 });
  await way(async (title) => {
    await gm.press(title);
    await send(gm, gm.dialog, { attacks: { actor: "Vault ogre", target: "Cinder wisp" }, dice: { d20: 2 } });
  })("group_attack");

  await api.run("override", { character: id("Brannock"), reason: "A long fall", vitality: 0 });
  await as("death", "Brannock", { pause: "Never", dice: { d20: 2 } });
  await on("clear_death_counters", "Brannock");
  await as("stabilize", "Oriel", { target: /^Brannock/ });
  await on("restore", "Brannock", { amount: 5 });
  await on("narrative_edit", "Kira Vale", { text: "I did bring the key" });
  await tool("request_roll", { characters: ["Kira Vale"], attribute: "Agility" });
});

for (const [gameId, first, second, foe, late] of [
  ["surge-d20", "Kira Vale", "Brannock", "Vault ogre", "Cinder wisp"],
  ["freeform", "Mira", "Tobin", "Bridge troll", "Marsh witch"],
]) {
  test(`the forms of a fight in ${gameId}`, async (t) => {
    const { gm, tool, on, manage, as, click, way } = await atTheGmsDesk(t, gameId);
    await tool("create_encounter", { name: "The gate", participants: [first, second, foe] });
    await manage("edit_encounter", { name: "The east gate" });
    await on("enter_initiative", first, { initiative: 40 });
    await as("initiative", second, {});
    await manage("start_encounter");
    await manage("join_encounter", { character: late, initiative: -5 });
    await manage("reorder");
    await on("delay", first, { after: late });
    await on("set_turn", first);
    if (gameId === "surge-d20") {
      await on("sprint", first, { distance: 2 });
      await on("minor", first, { action: "Open a door" });
      await on("grant_slot", first, { slot: "Main" });
      await on("use_ability", first, { name: "Parry" });
    } else {
      await tool("edit_house_rules", { strict_turns: true });
      await tool("give", { to: first, item: "Brass key" }, "Grant an item");
      await as("check", first, { notation: "1d20" });
      await way(() => through(gm, /^Amend/, gm.part("Log"), { target_number: 12 }))("amend");
    }
    await on("start_effect", second, { name: "Dazzled", duration: "Until it is ended" });
    await click("remove_effect", "End Dazzled");
    await on("leave_encounter", late);
    await manage("end_turn");
  });
}
