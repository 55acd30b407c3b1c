// What each page with a large board does with the server's word on its game.

import { countdown, timeUntil } from "../clocks.js";
import { byId, fill, setText } from "../dom.js";
import { turnOf } from "../ground.js";
import { endInWords } from "../scores.js";
import { play } from "../sounds.js";
import { moveInWords } from "./spoken.js";

/** @type {(game: Game | undefined) => boolean} */
export const isLive = (game) => game?.status === "inGame";

/** @param {Game} game */
export const isStored = ({ status }) => status === "adjourned" || status === "interrupted";

/**
 * An update has only the positions that have changed.
 * @type {(game: Game | undefined, update: Game) => Game}
 */
export const updated = (game, update) => ({ ...update, steps: [...(game?.steps.slice(0, update.first) ?? []), ...update.steps] });

/** @param {Position} position */
const piecesIn = ({ fen }) => fen.split(/[ []/)[0].replace(/[^a-z]/gi, "").length;

/**
 * Sounds what has happened, and shows an explosion if more was taken than one piece.
 * @type {(before: Game | undefined, game: Game, board: import("./board.js").Board) => void}
 */
export function markChange(before, game, board) {
  if (!before) return;
  if (game.halfMoves > before.halfMoves) {
    const [previous, last] = game.steps.slice(-2);
    const taken = piecesIn(previous) - piecesIn(last);
    play(last.check ? "check" : taken > 0 ? "capture" : "move");
    if (taken > 1) board.explode(last.uci);
  }
  if (isLive(before) !== isLive(game)) play(isLive(game) ? "start" : "end");
}

/** @type {(game: Game, at: number, ownColor?: Color) => void} */
export function showStatus(game, at, ownColor) {
  const turn = turnOf(game.steps[game.halfMoves]);
  const yourMove = game.mustCapture ? "Your move: you must capture" : "Your move";
  const toMove = turn === ownColor ? yourMove : `${game[turn].name} to move`;
  const later = game.status === "interrupted" ? ". It goes on when both players are back." : "";
  const [text, { pausedUntil }] = [isLive(game) ? toMove : endInWords(game) + later, game];
  fill(byId("status"), [text, pausedUntil], () => [
    text,
    ...(pausedUntil ? [" · Paused for ", countdown(timeUntil(pausedUntil, game))] : []),
  ]);
  setText(byId("last-move"), moveInWords(game.steps[at]));
  byId("board").dataset.variant = game.variant;
}
