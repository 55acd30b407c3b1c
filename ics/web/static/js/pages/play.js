// The ways to a game: the form, the seeks, the pool and stored games.

import { all, button, byId, fill, linkButton, make, playerLink } from "../dom.js";
import { form, propose, updateForm } from "../game_form.js";
import { showPool } from "../pool.js";
import { connect } from "../site.js";

const socket = connect({ lobby: "play" }, { asGuest: true, onRefusal: showFault });
/** @type {Me | undefined} */
let me;
/** @type {Pick<Lobby, "bots" | "seeks">} */
let lobby = { bots: [], seeks: [] };
let atOnce = new URLSearchParams(location.search).has("now");
if (atOnce) history.replaceState(null, "", "/play"); // or to go back would start another game

/** @param {Child[]} words */
function showFault(words) {
  byId("fault").replaceChildren(make("span", {}, ...words));
  byId("fault").hidden = !words.length;
  if (words.length) byId("fault").scrollIntoView({ block: "nearest" });
}

/** @type {(who: Child[], about: string, control: Child) => HTMLElement} */
const row = (who, about, control) => make("li", {}, make("span.who", {}, make("span", {}, ...who), make("small", {}, about)), control);

/** @param {Seek} seek */
function seekRow({ number, name, rating, caption, color, rated }) {
  const accept = () => button("Accept", () => socket.send("take seek", { number }), "primary");
  const control = name === me?.name ? make("span.tag", {}, "yours") : rated && me?.guest ? linkButton("/login?next=/play", "Log in") : accept();
  return row([playerLink(name), rating && make("small", {}, ` ${rating}`)], color ? `${caption} · Plays ${color}` : caption, control);
}

/** @param {Me["stored"][number]} game */
function storedRow({ gameID, opponent, caption, here }) {
  const resume = button("Resume", () => socket.send("resume", { number: gameID }), "primary");
  return row([make("a.name", { href: `/games/${gameID}` }, `Against ${opponent}`)], caption, here ? resume : make("span.tag", {}, "not here"));
}

/** @type {(text: string | null, control?: Child) => void} */
function showObstacle(text, control) {
  byId("obstacle").hidden = !text;
  fill(byId("obstacle"), text, () => [make("span", {}, text), control]);
}

function show() {
  const mayPlay = Boolean(me && !me.obstacle && !me.elsewhere);
  const [{ seeks, bots }, stored] = [lobby, me?.stored ?? []];
  updateForm(bots, mayPlay);
  fill(byId("seeks"), [seeks, me?.name], () => (seeks.length ? seeks.map(seekRow) : [make("li.muted", {}, "Nobody is seeking a game.")]));
  fill(byId("stored"), stored, () => stored.map(storedRow));
  byId("stored-games").hidden = !stored.length;
  for (const enter of all("#enter-pool")) enter.toggleAttribute("disabled", !mayPlay || Boolean(me?.inPool));
  if (atOnce && me?.present && bots.some(({ variants }) => variants.includes("chess"))) {
    atOnce = false;
    if (me.gameID) location.assign(`/games/${me.gameID}`);
    else socket.send("play now");
  }
}

socket.on("stranger", () => showObstacle("Playing needs a cookie. Allow it, and reload the page."));
socket.on("me", (update) => {
  me = update;
  byId("identity").textContent = me.present ? `You are ${me.name}` : "";
  const move = button("Play here", () => socket.send("take over"), "primary");
  if (me.elsewhere && !me.obstacle) showObstacle(`${me.name} is logged in somewhere else. Playing here ends that connection.`, move);
  else showObstacle(me.obstacle);
  show();
});
socket.on("lobby", (update) => {
  lobby = update;
  const others = update.people.filter((name) => name !== me?.name);
  fill(byId("people"), others, () => others.map((value) => make("option", { value })));
  showPool(update);
  show();
});

form.addEventListener("input", show);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  showFault([]);
  propose(socket);
});
for (const enter of all("#enter-pool")) {
  const stay = byId("stay", HTMLInputElement);
  enter.onclick = () => socket.send("pool", { stay: stay.checked });
  stay.onchange = () => me?.inPool && socket.send("pool", { stay: stay.checked });
}
show();
