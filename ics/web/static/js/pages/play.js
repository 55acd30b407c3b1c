// The form for a new game, the seeks and the pool.

import { button, byId, fill, make, playerLink } from "../dom.js";
import { showPool } from "../pool.js";
import { connect } from "../site.js";

const form = byId("new-game");
const fields = form.elements;
const socket = connect({ lobby: "play" }, showFault);
let me = null;
let lobby = { bots: [], seeks: [] };

function showFault(text) {
  Object.assign(byId("fault"), { textContent: text, hidden: !text });
  if (text) byId("fault").scrollIntoView({ block: "nearest" });
}

/** What is chosen in the parts of the form that show. */
function chosen() {
  const data = new FormData(form);
  const given = Object.fromEntries(data);
  const rules = data.getAll("rule").filter(Boolean).join(" ");
  return { ...given, rules, clock: given.clock || `${given.minutes} ${given.increment}` };
}

function whyUnrated({ clock, level, fen, rules }) {
  if ("guest" in fields.rated.dataset) return "needs an account";
  if (rules) return "not with house rules";
  if (clock === "0 0") return "needs a clock";
  if (level) return "needs the bot’s own level";
  return fen?.trim() ? "needs the usual start" : "";
}

function propose() {
  const { mode, bot, person, clock, color, variant, rules, level, fen, rated } = chosen();
  const [minutes, increment] = clock.split(" ").map(Number);
  socket.send(mode === "anyone" ? "seek" : "challenge", {
    text: bot ?? person,
    minutes,
    increment,
    variant: `${variant} ${rules}`.trim(),
    rated: Boolean(rated),
    color: color || null,
    level: Number(level) || null,
    fen: fen?.trim() || null,
  });
}

function updateForm() {
  const mode = fields.mode.value;
  const reveal = (part, wanted) => Object.assign(part, { hidden: !wanted, disabled: !wanted });
  for (const part of form.querySelectorAll("[data-modes]")) {
    reveal(part, part.dataset.modes.includes(mode));
  }
  reveal(byId("own-clock"), !fields.clock.value);

  const bot = lobby.bots.find(({ name }) => name === chosen().bot);
  for (const note of form.querySelectorAll("[data-about]")) {
    note.hidden = note.dataset.about !== chosen().bot;
  }
  for (const option of fields.variant.options) {
    option.disabled = Boolean(bot) && !bot.variants.includes(option.value);
  }
  if (fields.variant.selectedOptions[0].disabled) fields.variant.value = bot.variants[0];
  const { about, houseRules } = fields.variant.selectedOptions[0].dataset;
  Object.assign(byId("about-variant"), { textContent: about, hidden: !about });
  reveal(byId("house-rules"), houseRules !== undefined);

  const why = whyUnrated(chosen());
  if (Boolean(why) !== fields.rated.disabled) fields.rated.checked = !why;
  fields.rated.disabled = Boolean(why);
  byId("why-unrated").textContent = why && `(${why})`;

  const labels = { bot: `Play ${chosen().bot}`, person: "Challenge", anyone: "Post a seek" };
  byId("start").textContent = labels[mode];
  byId("start").disabled = !me || Boolean(me.obstacle || me.elsewhere) || (mode === "bot" && !bot);
}

function showBots() {
  for (const label of form.querySelectorAll(".bots label")) {
    const bot = lobby.bots.find(({ name }) => name === label.control.value);
    const kind = label.dataset.kind ?? (bot?.level ? `Level ${bot.level}` : "Guest engine");
    label.querySelector("small").textContent = bot ? kind : "Warming up…";
    label.querySelector(".strength").style.setProperty("--share", `${5 * (bot?.level ?? 0)}%`);
  }
}

function showSeeks() {
  const row = ({ number, name, rating, caption, color }) =>
    make(
      "li",
      {},
      make(
        "span.who",
        {},
        make("span", {}, playerLink(name), rating && make("small", {}, ` ${rating}`)),
        make("small", {}, color ? `${caption} · Plays ${color}` : caption),
      ),
      name === me?.name
        ? button("Cancel", () => socket.send("unseek", { number }))
        : button("Accept", () => socket.send("take seek", { number }), ".primary"),
    );
  fill(byId("seeks"), [lobby.seeks, me?.name], () =>
    lobby.seeks.length ? lobby.seeks.map(row) : [make("li.muted", {}, "Nobody is seeking a game.")],
  );
}

function showObstacle(text, control) {
  byId("obstacle").hidden = !text;
  byId("obstacle").replaceChildren(make("span", {}, text), control || "");
}

socket.on("open", () => (me = null));
socket.on("stranger", () => showObstacle("Playing needs a cookie. Allow it, and reload the page."));
socket.on("me", (message) => {
  if (!me && !(message.present || message.elsewhere || message.obstacle)) socket.send("arrive");
  me = message;
  byId("identity").textContent = me.present ? `You are ${me.name}` : "";
  if (me.elsewhere && !me.obstacle) {
    const move = button("Play here instead", () => socket.send("take over"), ".primary");
    showObstacle(`${me.name} is logged in somewhere else. Playing here ends that connection.`, move);
  } else {
    showObstacle(me.obstacle);
  }
  if (byId("enter-pool")) {
    byId("enter-pool").disabled = Boolean(me.inPool || me.obstacle || me.elsewhere);
  }
  showSeeks();
  updateForm();
});
socket.on("lobby", (message) => {
  lobby = message;
  const others = lobby.people.filter((name) => name !== me?.name);
  fill(byId("people"), others, () => others.map((value) => make("option", { value })));
  showBots();
  showSeeks();
  showPool(lobby);
  updateForm();
});

form.addEventListener("input", updateForm);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  showFault("");
  propose();
});
byId("enter-pool")?.addEventListener("click", () => socket.send("pool"));
const asked = new URLSearchParams(location.search); // by the analysis board
for (const name of ["variant", "fen", "color"]) {
  if (asked.has(name)) fields[name].value = asked.get(name);
}
updateForm();
