// What a player can do besides move, and the requests that wait for an answer.

import { all, button, byId, counted, fill, linkButton, make } from "../dom.js";
import { turnOf } from "../ground.js";
import { isLive, isStored } from "./updates.js";

const DOUBLE_TAP_MS = 500;
const GIFT_SECONDS = 15;
/** @type {Record<string, string>} */
const PROPOSALS = {
  draw: "a draw",
  abort: "to abort",
  adjourn: "to adjourn",
  switch: "to switch sides",
  pause: "a pause",
  unpause: "to play on",
};

/** @typedef {(label: string, action: string, fields?: object, kind?: string) => HTMLButtonElement} Does */

/**
 * @param {Socket} socket
 * @param {Game} game
 * @param {Me} me
 * @param {Color | undefined} color The visitor's, if they are playing it in this browser.
 */
export function showActions(socket, game, me, color) {
  /** @type {Does} */
  const does = (label, action, fields, kind) => button(label, () => socket.send(action, fields), kind);
  const own = [game.white.name, game.black.name].includes(me.name ?? "");
  const justPlayed = !isLive(game) && !isStored(game) && me.lastGameID === game.gameID;
  const requests = color ? me.offers.filter((offer) => offer.kind !== "match") : [];

  if (color) showInPlay(socket, game, me, color, does);
  else {
    const elsewhere = own && me.elsewhere && !me.obstacle && (isLive(game) || isStored(game));
    const stored = me.stored.some(({ gameID }) => gameID === game.gameID) && isStored(game);
    fill(byId("actions"), [elsewhere, stored, justPlayed, me.inPool], () => {
      const number = game.gameID;
      if (elsewhere) return [does("Play here", "take over", {}, "primary")];
      if (!stored) return justPlayed ? afterwards(game, me, does) : [];
      return [does("Resume", "resume", { number }, "primary"), askingTwice("Resign", () => socket.send("resign stored", { number }))];
    });
    byId("more-actions").hidden = true;
  }

  const stay = byId("stay", HTMLInputElement);
  byId("staying").hidden = !(game.origin === "pool" && (color || justPlayed));
  if (stay.dataset.told !== String(me.staysInPool)) stay.dataset.told = String((stay.checked = me.staysInPool));
  stay.onchange = () => socket.send(stay.checked ? "pool" : "leave pool", { stay: stay.checked });

  fill(byId("requests"), requests, () =>
    requests.toSorted((one, other) => Number(other.received) - Number(one.received)).map(({ number, received, name, kind, plies }) => {
      const what = PROPOSALS[kind] ?? `to take back ${counted(plies ?? 0, "half move")}`;
      return make(
        "div.notice",
        {},
        make("span", {}, make("b", {}, received ? name : "You"), ` ${received ? "proposes" : "propose"} ${what}.`),
        received && does("Accept", "accept", { number }, "primary"),
        received ? does("Decline", "decline", { number }) : does("Withdraw", "withdraw", { number }),
      );
    }),
  );
}

/** @type {(game: Game, me: Me, does: Does) => Child[]} */
function afterwards({ origin }, me, does) {
  const [event] = all("#event");
  if (event) return [linkButton(event.getAttribute("href") ?? "", "Back to the tournament", "primary")];
  return [
    origin === "pool" && !me.inPool && does("Next pool game", "pool", {}, "primary"),
    does("Rematch", "rematch", {}, origin === "pool" ? "" : "primary"),
    linkButton("/play", "New game"),
  ];
}

/** @type {(socket: Socket, game: Game, me: Me, color: Color, does: Does) => void} */
function showInPlay(socket, game, me, color, does) {
  const friendly = !(game.rated || game.binding);
  const mayAbort = game.halfMoves < 2 && !game.binding;
  const ownTurn = turnOf(game.steps[game.halfMoves]) === color;
  const [plies, more] = [ownTurn ? 2 : 1, byId("more-actions")];

  fill(byId("actions"), [color, mayAbort], () => {
    const toggle = button("More", () => (toggle.ariaExpanded = String(!(more.hidden = !more.hidden))));
    return [
      me.againstBot && friendly && Object.assign(does("Hint", "hint"), { id: "hint" }),
      make("button", { id: "takeback" }, "Take back"),
      does("Draw", "draw"),
      mayAbort ? does("Abort", "abort") : askingTwice("Resign", () => socket.send("resign")),
      Object.assign(toggle, { ariaExpanded: String(!more.hidden) }),
    ];
  });
  for (const hint of all("#hint")) hint.toggleAttribute("disabled", !ownTurn);
  byId("takeback").toggleAttribute("disabled", game.halfMoves < plies);
  byId("takeback").onclick = () => socket.send("takeback", { number: plies });

  const [running, paused] = [Boolean(game.clocks?.running), Boolean(game.pausedUntil)];
  fill(more, [mayAbort, running, paused], () => [
    game.clocks && does(`Give ${GIFT_SECONDS} s`, "moretime", { number: GIFT_SECONDS }),
    paused ? does("Unpause", "unpause") : running && !game.binding && does("Pause", "pause"),
    !(game.white.guest || game.black.guest || game.origin === "tournament") && does("Adjourn", "adjourn"),
    !mayAbort && does("Ask to abort", "abort"),
    friendly && does("Switch sides", "switch"),
  ]);
}

/**
 * The second press counts only after a moment, and any other press takes the first back.
 * @type {(label: string, act: () => void) => HTMLElement}
 */
function askingTwice(label, act) {
  const arm = (/** @type {boolean} */ armed) => {
    control.classList.toggle("danger", armed);
    control.textContent = armed ? "Really?" : label;
  };
  const control = button(label, () => {
    if (control.ariaDisabled) return;
    if (control.classList.contains("danger")) return act();
    arm(true);
    control.ariaDisabled = "true";
    control.focus();
    setTimeout(() => (control.ariaDisabled = null), DOUBLE_TAP_MS);
  });
  control.onblur = () => arm(false);
  control.onmousedown = (event) => event.preventDefault(); // with which Safari would take the focus away
  return control;
}
