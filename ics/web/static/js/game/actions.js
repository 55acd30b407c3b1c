// What a player can do besides move, and the requests that wait for an answer.

import { button, byId, counted, fill, make } from "../dom.js";
import { turnOf } from "./board.js";

const SECOND_THOUGHTS_MS = 3000;

export function showActions(socket, game, me, color) {
  const does = (label, action, number, kind) => button(label, () => socket.send(action, { number }), kind);
  const requests = color ? me.offers.filter((offer) => offer.kind !== "match") : [];
  const justPlayed = game.status !== "inGame" && me?.lastGameID === game.gameID;
  const mayAbort = game.halfMoves < 2 && !game.binding;
  const mayHint = color && me.againstBot && !game.rated && !game.binding;
  const ownTurn = turnOf(game.steps.at(-1)) === color;
  const plies = ownTurn ? 2 : 1;

  fill(byId("actions"), [color, justPlayed, mayAbort, mayHint], () => {
    if (justPlayed && byId("event")) {
      return [make("a.button.primary", { href: byId("event").href }, "Back to the tournament")];
    }
    if (justPlayed) {
      return [does("Rematch", "rematch", 0, ".primary"), make("a.button", { href: "/play" }, "New game")];
    }
    if (!color) return [];
    return [
      mayHint && Object.assign(button("Hint", () => socket.send("hint")), { id: "hint" }),
      make("button", { id: "takeback" }, "Take back"),
      does("Draw", "draw"),
      mayAbort ? does("Abort", "abort") : askingTwice("Resign", () => socket.send("resign")),
    ];
  });
  if (byId("hint")) byId("hint").disabled = !ownTurn;
  if (byId("takeback")) {
    byId("takeback").disabled = game.halfMoves < plies;
    byId("takeback").onclick = () => socket.send("takeback", { number: plies });
  }

  fill(byId("requests"), requests, () =>
    requests.map(({ number, received, name, ...request }) =>
      make(
        "div.notice",
        {},
        make("span", {}, `${received ? `${name} proposes` : "You propose"} ${wording(request)}.`),
        received && does("Accept", "accept", number, ".primary"),
        received ? does("Decline", "decline", number) : does("Withdraw", "withdraw", number),
      ),
    ),
  );
}

function wording({ kind, plies }) {
  return {
    draw: "a draw",
    abort: "to abort the game",
    adjourn: "to adjourn the game",
    switch: "to switch sides",
    takeback: `to take back ${counted(plies, "half move")}`,
  }[kind];
}

function askingTwice(label, act) {
  const arm = (armed) => {
    control.classList.toggle("danger", armed);
    control.textContent = armed ? "Really?" : label;
  };
  const control = button(label, () => {
    if (control.classList.contains("danger")) return act();
    arm(true);
    setTimeout(() => arm(false), SECOND_THOUGHTS_MS);
  });
  return control;
}
