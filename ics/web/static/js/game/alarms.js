// What keeps a player from losing a game unawares: the title, notifications, and the sound of low time.

import { notify, setTitle } from "../attention.js";
import { LOW_MS, timeLeft, timeUntil } from "../clocks.js";
import { byId } from "../dom.js";
import { turnOf } from "../ground.js";
import { play } from "../sounds.js";
import { keepAwake } from "../wake_lock.js";

const FIRST_MOVE_WARNING_MS = 10_000;
let [timer, warned, greeted, lastTurn] = [0, false, false, -1];

/**
 * `color` is the visitor's, if they are playing it in this browser.
 * @type {(game: Game, color: Color | undefined) => void}
 */
export function setAlarms(game, color) {
  const ownTurn = color === turnOf(game.steps[game.halfMoves]);
  clearTimeout(timer);
  keepAwake(Boolean(color));
  document.body.classList.toggle("playing", Boolean(color));
  if (color || lastTurn >= 0) setTitle("game", ownTurn ? "Your move" : color ? "Playing" : "");
  if (!color) return void (lastTurn = -1);

  if (!greeted && game.halfMoves < 2 && !document.hidden) play("start");
  if (ownTurn && lastTurn >= 0 && lastTurn !== game.halfMoves) notify(`Your move: ${game.steps[game.halfMoves].san} was played`);
  [greeted, lastTurn] = [true, game.halfMoves];

  if (!ownTurn || !game.clocks) return;
  const spare = timeLeft(game.clocks, color, game) - LOW_MS;
  warned &&= spare < 0;
  if (game.firstMoveBy) timer = setTimeout(warn, timeUntil(game.firstMoveBy, game) - FIRST_MOVE_WARNING_MS, "Make your first move");
  else if (game.clocks.running && !warned) timer = setTimeout(warn, spare, "Your time is low");
}

/** @param {string} text */
function warn(text) {
  warned = true;
  byId("last-move").textContent = text;
  play("low");
  notify(text);
}
