// What every page does: local times, and the visitor's own news, such as a challenge.

import { button, byId, fill, make } from "./dom.js";
import { Socket } from "./socket.js";

const TOAST_MS = 6000;
const MOST_TOASTS = 4;

export function localTimes() {
  for (const time of document.querySelectorAll("time")) {
    const style = { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString([], style);
  }
}
localTimes();

// Asks before what is hard to undo.
addEventListener("submit", (event) => {
  const warning = event.target.dataset.confirm;
  if (warning && !confirm(`${warning} Go ahead?`)) event.preventDefault();
});

export function toast(text) {
  const [toasts, line] = [byId("toasts"), make("p", {}, text)];
  toasts.append(line);
  if (toasts.children.length > MOST_TOASTS) toasts.firstChild.remove();
  setTimeout(() => line.remove(), TOAST_MS);
}

/** Opens the socket. `query` names the `game` or the `lobby` that the page shows. */
export function connect(query = {}, onRefusal = toast) {
  const socket = new Socket(query);
  let me = null;

  socket.on("me", (message) => showBanners(socket, (me = message), query));
  socket.on("open", () => showBanners(socket, null, query));
  socket.on("closed", () =>
    fill(byId("banners"), "closed", () => [make("p.notice.bad", {}, "Reconnecting…")]),
  );
  socket.on("stranger", () => me && location.reload()); // logged out, or the server restarted
  socket.on("started", ({ gameID }) => {
    const wanted = !document.hidden || query.lobby === "play";
    if (wanted && gameID !== query.game) location.assign(`/games/${gameID}`);
  });
  socket.on("refusal", ({ text }) => onRefusal(text));
  socket.on("notice", ({ text }) => toast(text));
  socket.on("speech", ({ voice, name, text }) => {
    if (voice === "tell" || voice === "announcement" || !query.game) toast(`${name}: ${text}`);
  });
  return socket;
}

/** For a page with nothing live on it, which must still keep a seek or a game alive. */
export function stayConnected() {
  if ("inTheHall" in document.body.dataset) connect();
}

function showBanners(socket, me, query) {
  const challenges = me?.offers.filter((offer) => offer.kind === "match") ?? [];
  const gameElsewhere = me?.gameID !== query.game && me?.gameID;
  const waiting = me?.inPool && !me.gameID;
  const banner = (text, ...controls) => make("div.notice", {}, make("span", {}, text), ...controls);
  const does = (label, action, number, kind) => button(label, () => socket.send(action, { number }), kind);

  fill(byId("banners"), [challenges, gameElsewhere, waiting], () => [
    gameElsewhere &&
      banner(
        "Your game is going on.",
        make("a.button.primary", { href: `/games/${me.gameID}` }, "Back to it"),
      ),
    waiting && banner("You are in the 211 pool, waiting to be paired.", does("Leave", "leave pool")),
    ...challenges.map((offer) =>
      offer.received
        ? banner(
            `${offer.name} challenges you: ${describe(offer)}`,
            does("Accept", "accept", offer.number, ".primary"),
            does("Decline", "decline", offer.number),
          )
        : banner(
            `Waiting for ${offer.name} to answer: ${describe(offer)}`,
            does("Withdraw", "withdraw", offer.number),
          ),
    ),
  ]);
}

function describe({ caption, color, fen, resumes }) {
  const start = resumes ? "Your stored game" : fen && `From ${fen}`;
  return [caption, color && `You play ${color}`, start].filter(Boolean).join(" · ");
}
