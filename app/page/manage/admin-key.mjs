// The key that some servers want before they make or import a campaign. It is kept only as long as the tab.
import { h, labelled, withHint } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { fault } from "../ui/problems.mjs";

const STORED = "rollbook.adminKey";
let held;

export function keepAdminKey(key) {
  held = key;
  try {
    sessionStorage.setItem(STORED, key);
  } catch {
    // It then lasts until the page is loaded again.
  }
}

function adminKey() {
  try {
    return held ?? sessionStorage.getItem(STORED) ?? "";
  } catch {
    return "";
  }
}

/** A field that stays hidden until the server asks for it. `withKey(send)` calls `send` with the key, if there is one. */
export function adminKeyField() {
  const input = h("input", { type: "password", autocomplete: "off", pattern: "[ -~]*" });
  const node = withHint(labelled(t("Admin key"), input, "key"), t("Whoever runs this server has it. Players do not need it."));
  node.hidden = true;

  async function withKey(send) {
    const key = input.value.trim() || adminKey();
    try {
      const answer = await send(key);
      keepAdminKey(key);
      return answer;
    } catch (error) {
      if (![401, 403].includes(error.problem?.status)) throw error;
      node.hidden = false;
      throw fault("key", key ? t("That is not this server's admin key.") : t("This server needs its admin key for that."));
    }
  }
  return { node, withKey };
}
