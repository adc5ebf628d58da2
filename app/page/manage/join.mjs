// Taking a seat with an invite's code.
import { join } from "../rollbook-client.mjs";
import { keepSeat } from "../table/memory.mjs";
import { HEADERS, ROOT } from "../table/server.mjs";
import { form } from "../ui/controls.mjs";
import { h, labelled } from "../ui/dom.mjs";
import { t } from "../ui/language.mjs";
import { fault } from "../ui/problems.mjs";
import { goTo, goToSeatLink, keysByRequest } from "./arriving.mjs";
import { nameInput } from "./parts.mjs";

const firstMatch = (names) => names.find(([pattern]) => pattern.test(navigator.userAgent))?.[1];

// Enough to tell it from the member's other devices. Each browser also claims to be those listed after it.
function deviceName() {
  const browser = firstMatch([[/Edg/, "Edge"], [/Firefox|FxiOS/, "Firefox"], [/Chrome|CriOS/, "Chrome"], [/Safari/, "Safari"]]);
  const system = firstMatch([[/iPhone/, "iPhone"], [/iPad/, "iPad"], [/Android/, "Android"], [/Windows/, "Windows"], [/Mac/, "Mac"], [/Linux/, "Linux"]]);
  return [system, browser].filter(Boolean).join(" · ") || t("Browser");
}

// People paste the whole link too. The server sees to case and punctuation.
const codeIn = (typed) => typed.replace(/^.*#code=/, "").trim();

function refusal(error) {
  if (error.cause === 429) throw fault("code", t("Too many tries. Wait a minute, then try again."));
  if (error.problem?.code === "archived") throw new Error(t("That campaign is archived, so nobody can join it."));
  if (error.problem?.code !== "invalid_code" && error.problem?.errors?.[0]?.field !== "code") throw error;
  throw fault("code", t("That code is wrong, used up or too old. Check it, or ask the GM for another."));
}

export function joinForm(invite) {
  const code = h("input.code", {
    required: true, value: invite?.code, placeholder: "XXXX-XXXX-XXXX", autocomplete: "off", autocapitalize: "characters", spellcheck: false,
  });
  const name = nameInput({ autocomplete: "nickname" });
  const keyFor = keysByRequest();
  // A recovery link names the address at which it was saved, and the server may have moved since.
  const recovery = () => code.value.trim().match(/#campaign=.*&token=.*/)?.[0];
  code.addEventListener("input", () => (name.required = !recovery()));

  async function send() {
    if (recovery()) return goToSeatLink(recovery());
    const body = { code: codeIn(code.value), name: name.value.trim() || undefined, device: deviceName() };
    const { campaign, member, token } = await join(ROOT, body, { key: keyFor(body), headers: HEADERS, attempts: 1 }).catch(refusal);
    keepSeat({ campaign, member, token, name: t("Your new table"), who: body.name });
    goTo({ campaign, member });
  }

  return form(invite?.addsDevice ? t("Use this device") : t("Join"), send,
    labelled(t("Invite code"), code, "code"), !invite?.addsDevice && labelled(t("Your name"), name, "name"));
}
