// Shouts, channels and tells. The address names the room: a handle, a channel's number, or nothing.

import { chatLine } from "../chat_line.js";
import { all, button, byId, fill, make, onTalk } from "../dom.js";
import { inOrder, tagsOf } from "../people.js";
import { connect } from "../site.js";

const MOST_KEPT = 500;
const channels = byId("rooms").dataset.channels?.split(" ").filter(Boolean) ?? [];
const friends = byId("present").dataset.friends?.split(" ") ?? [];
const censored = byId("censor").dataset.names?.split(" ").filter(Boolean) ?? [];
const socket = connect({ lobby: "players", chat: "" }, { asGuest: true });
/** @type {Speech[]} */
let lines = [];
/** @type {Me | undefined} */
let me;
const unread = new Set();

const current = () => location.hash.match(/^#([A-Za-z]{1,17}|\d{1,3})$/)?.[1] ?? "";
const isChannel = (/** @type {string} */ room) => /^\d/.test(room);
const titleOf = (/** @type {string} */ room) => (isChannel(room) ? `Channel ${room}` : room || "Everyone");
const same = (/** @type {string} */ one, /** @type {string} */ other) => one.toLowerCase() === other.toLowerCase();

/** @param {Speech} speech */
const roomOf = ({ voice, name, to, channel }) => (["tell", "say"].includes(voice) ? (to ?? name) : String(channel ?? ""));

function showRooms() {
  const room = current();
  unread.delete(room);
  const known = [...new Set(["", ...channels, ...lines.map(roomOf)])];
  const rooms = known.some((each) => same(each, room)) ? known : [...known, room];
  fill(byId("rooms"), [rooms, room, [...unread]], () =>
    rooms.map((each) => {
      const mark = unread.has(each) && make("span.dot", { role: "img", ariaLabel: "unread" });
      return make("a", { href: `#${each}`, ariaCurrent: same(each, room) ? "page" : null }, titleOf(each), mark && " ", mark);
    }),
  );
}

function showRoom() {
  const [room, log] = [current(), byId("log")];
  const kind = isChannel(room) ? "channel" : room ? "player" : "everyone";
  showRooms();
  log.replaceChildren(...lines.filter((line) => same(roomOf(line), room)).map(chatLine));
  log.scrollTop = log.scrollHeight;
  byId("room").textContent = titleOf(room);
  byId("text", HTMLInputElement).placeholder = { channel: `Talk in channel ${room}`, player: `Tell ${room}`, everyone: "Shout to everyone" }[kind];
  for (const part of all("[data-room]")) part.hidden = part.dataset.room !== kind;
  for (const entry of all("[data-room] [name=entry]")) entry.setAttribute("value", room);
  const isCensored = censored.some((name) => same(name, room));
  Object.assign(byId("censor"), isCensored ? { value: "remove", textContent: "Stop censoring" } : { value: "add", textContent: "Censor" });
  byId("challenge", HTMLAnchorElement).href = `/play?opponent=${room}`;
}

socket.on("open", () => ((lines = []), showRoom())); // the latest are sent again
socket.on("speech", (speech) => {
  const log = byId("log");
  lines = [...lines.slice(-MOST_KEPT), speech];
  if (same(roomOf(speech), current())) {
    const following = log.scrollHeight - log.scrollTop < log.clientHeight + 40;
    log.append(chatLine(speech));
    if (log.children.length > MOST_KEPT) log.firstChild?.remove();
    if (following) log.scrollTop = log.scrollHeight;
  } else if (!speech.earlier || speech.voice === "tell") unread.add(roomOf(speech));
  showRooms();
});
socket.on("me", (update) => {
  const { obstacle, elsewhere, name } = (me = update);
  byId("identity").textContent = me.present ? `You are ${name}` : "";
  byId("obstacle").hidden = !(obstacle || elsewhere);
  fill(byId("obstacle"), [obstacle, elsewhere], () => [
    make("span", {}, obstacle ?? `${name} is logged in somewhere else. To talk here ends that connection.`),
    !obstacle && button("Play here", () => socket.send("take over"), "primary"),
  ]);
});
socket.on("lobby", ({ present }) => {
  const others = inOrder(present, friends).filter(({ name, kind }) => name !== me?.name && kind !== "house bot");
  fill(byId("present"), others.map(({ name, rating }) => [name, rating]), () => [
    ...others.map((each) => make("li", {}, make("span.grow", {}, make("a.name", { href: `#${each.name}` }, each.name), ...tagsOf(each, friends)))),
    !others.length && make("li.muted", {}, "Nobody else is here."),
  ]);
});
onTalk("say", socket, (text) => {
  const room = current();
  if (isChannel(room)) socket.send("channel", { number: Number(room), text });
  else socket.send(room ? "tell" : "shout", { to: room, text });
});
// The redirect keeps the fragment, and so opens the channel. Otherwise the next line would be a shout.
const join = byId("join", HTMLFormElement);
join.onsubmit = () => (join.action = `/settings#${Number(new FormData(join).get("entry"))}`);
addEventListener("hashchange", () => (showRoom(), byId("text").focus()));
showRoom();
