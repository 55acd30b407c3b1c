// One game: to play, to watch, or to step through once it is over.

import { byId } from "../dom.js";
import { showActions } from "../game/actions.js";
import { Board, turnOf } from "../game/board.js";
import { bindControls } from "../game/controls.js";
import { toggle } from "../game/disguises.js";
import { showMoves } from "../game/moves.js";
import { Review } from "../game/review.js";
import { opposite, showSeats } from "../game/seats.js";
import { listen, onEntry, showTalk } from "../game/talk.js";
import { resultText } from "../scores.js";
import { connect, toast } from "../site.js";

const id = Number(byId("game").dataset.id);
const title = document.title;
const socket = connect({ game: id });
const board = new Board((uci) => socket.send("move", { text: uci }), show);
const review = new Review(goTo);
let game = null;
let me = null;
let at = 0; // the position that shows
let flipped = false;

const live = () => game.status === "inGame";
const ownColor = () => ["white", "black"].find((color) => game[color].name === me?.name);
const playingColor = () => (live() && me?.gameID === id ? ownColor() : undefined);

function show() {
  if (!game) return;
  const [own, color] = [(game.sameDirection ? null : ownColor()) ?? "white", playingColor()];
  const near = flipped ? opposite(own) : own;
  board.show(game.steps[at], near, at === game.halfMoves ? color : undefined, game);
  showSeats(game, at, near);
  showActions(socket, game, me, color);
  showTalk(live());
  showStatus(color);
  review.show(game, at, board);
  byId("typed-move").hidden = !color;
  showMoves(game.steps, review.moves, at, goTo);
}

function showStatus(color) {
  const last = game.steps.at(-1);
  const ownTurn = color === turnOf(last);
  const result = game.result === "*" ? "" : `${resultText(game.result)} · `;
  const yourMove = game.mustCapture ? "Your move: you must capture" : "Your move";
  const toMove = ownTurn ? yourMove : `${game[turnOf(last)].name} to move`;
  const say = (element, text) => element.textContent !== text && (element.textContent = text);
  say(byId("status"), live() ? toMove : result + game.reason);
  say(byId("last-move"), game.steps[at].san ?? "");
  document.title = ownTurn ? `Your move · ${title}` : title;
}

function goTo(ply) {
  if (!game) return;
  at = Math.max(0, Math.min(ply, game.halfMoves));
  show();
}

/** The game that a restart interrupted resumes once both of its players are in the hall. */
function comeBack() {
  const absent = me && !(me.present || me.elsewhere || me.obstacle);
  if (game?.status === "interrupted" && absent && ownColor()) socket.send("arrive");
}

socket.on("game", (update) => {
  const following = !game || at === game.halfMoves || playingColor();
  const asked = !game && Number(location.hash.slice(1)); // as in a link from a report
  const steps = [...(game?.steps.slice(0, update.first) ?? []), ...update.steps];
  if (update.halfMoves < game?.halfMoves) board.forgetPremove();
  game = { ...update, steps, received: performance.now() };
  goTo(asked ? asked : following ? game.halfMoves : at);
  comeBack();
});
socket.on("me", (update) => {
  const sameSeat = me?.gameID === update.gameID && me?.name === update.name;
  me = update;
  // Not the board, if it can be helped: a move may be on its way, or a promotion being chosen.
  if (game && sameSeat) showActions(socket, game, me, playingColor());
  else show();
});
socket.on("started", ({ gameID }) => gameID === id && game && !live() && location.reload());
socket.on("refusal", show);
socket.on("hint", ({ uci, san }) => {
  goTo(Infinity);
  board.point(uci);
  toast(`Hint: ${san}`);
});
listen(socket);
onEntry(byId("typed-move"), (text) => socket.send("move", { text }));

bindControls({
  first: ["Home", () => goTo(0)],
  back: ["ArrowLeft", () => goTo(at - 1)],
  forward: ["ArrowRight", () => goTo(at + 1)],
  last: ["End", () => goTo(Infinity)],
  flip: ["f", () => ((flipped = !flipped), show())],
  blindfold: ["b", toggle("blindfold")],
  swapped: ["s", toggle("swapped")],
  "next-mistake": ["m", () => review.nextMistake()],
});
