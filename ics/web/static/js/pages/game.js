// One game: to play, to watch, or to step through once it is over.

import { timeLeft } from "../clocks.js";
import { byId, onEntry } from "../dom.js";
import { showActions } from "../game/actions.js";
import { setAlarms } from "../game/alarms.js";
import { Board } from "../game/board.js";
import { bindControls } from "../game/controls.js";
import { toggle } from "../game/disguises.js";
import { showMoves } from "../game/moves.js";
import { Review } from "../game/review.js";
import { showSeats } from "../game/seats.js";
import { listen, remark, showTalk } from "../game/talk.js";
import { isLive, markChange, showStatus, updated } from "../game/updates.js";
import { COLORS, opposite } from "../ground.js";
import { connect } from "../site.js";
import { soundIsOn } from "../sounds.js";
import { remember } from "../storage.js";
import { toast } from "../toasts.js";

const id = Number(byId("game").dataset.id);
const socket = connect({ game: String(id) });
const board = new Board(move, show);
const review = new Review(goTo);
/** @type {Game | undefined} */
let game;
/** @type {Me | undefined} */
let me;
/** @type {{text: string, ply: number, ms?: number} | undefined} A move that the server has yet to show. */
let pending;
let at = 0; // the position that shows
let [flipped, reconnected, talkIsOpen] = [false, false, "talk" in byId("game").dataset];

const ownColor = () => COLORS.find((color) => game?.[color].name === me?.name);
const playingColor = () => (isLive(game) && me?.gameID === id ? ownColor() : undefined);

function show() {
  if (!game) return;
  const [own, color] = [(game.sameDirection ? null : ownColor()) ?? "white", playingColor()];
  const near = flipped ? opposite(own) : own;
  talkIsOpen ||= isLive(game);
  board.show(game.steps[at], near, at === game.halfMoves ? color : undefined, game);
  showSeats(game, at, near);
  showStatus(game, at, color);
  showTalk(talkIsOpen, isLive(game) && !ownColor());
  if (me) showActions(socket, game, me, color);
  review.show(game, at, board);
  byId("typed-move").hidden = !color;
  showMoves(game.steps, review.moves, at, goTo);
}

/** @param {number} ply */
function goTo(ply) {
  if (!game) return;
  at = Math.max(0, Math.min(ply, game.halfMoves));
  show();
}

/** @param {string} text */
function move(text) {
  const [color, clocks] = [playingColor(), game?.clocks];
  if (!(game && color)) return;
  const ms = clocks?.running === color ? Math.max(0, Math.round(clocks[color] - timeLeft(clocks, color, game))) : undefined;
  pending = { text, ply: game.halfMoves, ms };
  if (socket.isOpen) socket.send("move", pending);
}

socket.on("open", () => (reconnected = true));
socket.on("game", (update) => {
  const before = game;
  const following = !before || at === before.halfMoves || playingColor();
  const asked = !before && Number(location.hash.slice(1)); // as in a link from a report
  game = updated(before, update);
  if (before && game.halfMoves < before.halfMoves) board.forgetPremove();
  if (!isLive(game) || pending?.ply !== game.halfMoves) pending = undefined;
  if (reconnected && pending) socket.send("move", pending); // it may have been lost with the connection
  reconnected = false;
  goTo(asked || (following ? game.halfMoves : at));
  markChange(before, game, board);
  setAlarms(game, playingColor());
  for (const color of isLive(game) ? COLORS : []) {
    if (before?.awayUntil?.[color] && !game.awayUntil?.[color]) remark(`${game[color].name} is back.`);
  }
});
socket.on("me", (update) => {
  me = update;
  show();
  if (game) setAlarms(game, playingColor());
});
socket.on("refusal", () => {
  if (!pending) return;
  pending = undefined;
  board.forget();
  show();
});
socket.on("hint", ({ uci, san }) => {
  goTo(Infinity);
  board.point(uci);
  toast(`Hint: ${san}`);
});
listen(socket, id);
onEntry("typed-move", move);

const showSound = () => (byId("mute").ariaPressed = String(!soundIsOn()));
showSound();
byId("mute").onclick = () => (remember("sound", soundIsOn() ? "off" : "on"), showSound());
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
