// The form for a new game: which of its parts show, and what it asks for.

import { all, byId, reveal } from "./dom.js";
import { recall, remember } from "./storage.js";

export const form = byId("new-game", HTMLFormElement);
const field = (/** @type {string} */ name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
const [rated, variants] = [field("rated"), byId("variant", HTMLSelectElement)];
let wantsRated = rated.checked; // which holds again whenever the game can be rated

/** @returns {Record<string, string>} What is chosen in the parts of the form that show. */
function chosen() {
  const data = new FormData(form);
  const given = Object.fromEntries([...data].map(([name, value]) => [name, String(value)]));
  const rules = data.getAll("rule").filter(Boolean).join(" ");
  return { ...given, rules, clock: given.clock || `${given.minutes} ${given.increment}` };
}

function whyUnrated() {
  const { clock, level, fen, rules } = chosen();
  if ("guest" in rated.dataset) return "needs an account";
  if (rules) return "not with house rules";
  if (clock === "0 0") return "needs a clock";
  if (level) return "needs the bot’s own level";
  return fen?.trim() ? "needs the usual start" : "";
}

/** @param {Socket} socket */
export function propose(socket) {
  const { mode, bot, person, clock, color, variant, rules, level, fen } = chosen();
  const [minutes, increment] = clock.split(" ").map(Number);
  remember("clock", field("clock").value);
  socket.send(mode === "anyone" ? "seek" : "challenge", {
    text: bot ?? person?.trim(), // a phone's keyboard ends a word with a space
    minutes,
    increment,
    variant: `${variant} ${rules}`.trim(),
    rated: rated.checked,
    color: color || null,
    level: Number(level) || null,
    fen: fen?.trim() || null,
  });
}

/** @type {(bots: Lobby["bots"], mayPlay: boolean) => void} */
export function updateForm(bots, mayPlay) {
  const mode = field("mode").value;
  for (const part of all("[data-modes]", form)) reveal(part, part.dataset.modes?.includes(mode));
  reveal(byId("own-clock"), !field("clock").value);

  for (const label of all(".bots label", form)) {
    const each = bots.find(({ name }) => name === label.dataset.bot);
    const kind = label.dataset.kind ?? (each?.level ? `Level ${each.level}` : "Guest engine");
    all("small", label)[0].textContent = each ? kind : "Warming up…";
    all(".strength", label)[0].style.setProperty("--share", `${5 * (each?.level ?? 0)}%`);
  }
  const bot = bots.find(({ name }) => name === chosen().bot);
  for (const note of all("p[data-about]", form)) note.hidden = note.dataset.about !== chosen().bot;
  for (const option of variants.options) option.disabled = Boolean(bot && !bot.variants.includes(option.value));
  if (bot && variants.selectedOptions[0]?.disabled) variants.value = bot.variants[0];
  const { about, houseRules } = variants.selectedOptions[0]?.dataset ?? {};
  Object.assign(byId("about-variant"), { textContent: about, hidden: !about });
  reveal(byId("house-rules"), houseRules !== undefined);

  const why = whyUnrated();
  Object.assign(rated, { checked: wantsRated && !why, disabled: Boolean(why) });
  byId("why-unrated").textContent = why && `(${why})`;

  byId("start").textContent = { bot: `Play ${chosen().bot}`, person: "Challenge" }[mode] ?? "Post a seek";
  byId("start").toggleAttribute("disabled", !mayPlay || (mode === "bot" && !bot));
}

rated.addEventListener("input", () => (wantsRated = rated.checked));
if (recall("clock")) field("clock").value = recall("clock");
const asked = new URLSearchParams(location.search); // as by the analysis board
for (const name of ["mode", "variant", "fen", "color"]) field(name).value = asked.get(name) ?? field(name).value;
