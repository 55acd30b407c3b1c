// Chessground, with the settings that all our boards share; and what they read from a position.

import { Chessground } from "../vendor/chessground/chessground.min.js";
import { calm } from "./dom.js";

/** @type {Color[]} */
export const COLORS = ["white", "black"];

/** @type {Record<string, Role>} In the order in which a promotion offers them. */
export const ROLES = { Q: "queen", R: "rook", B: "bishop", N: "knight", K: "king", P: "pawn" };

/** @type {typeof Chessground} */
export const ground = (element, config) =>
  Chessground(element, { animation: { enabled: !calm, duration: 160 }, ...config });

/**
 * The two squares of a move in UCI, or the one of a drop.
 * @param {string | null | undefined} uci
 */
export const squaresOf = (uci) => /** @type {Square[]} */ (uci?.match(/[a-h][1-8]/g) ?? []);

/** @type {(position: Position) => Color} */
export const turnOf = ({ fen }) => (fen.split(" ")[1] === "w" ? "white" : "black");

/** @type {(color: Color) => Color} */
export const opposite = (color) => (color === "white" ? "black" : "white");

/** @type {(board: Ground, event: MouseEvent | TouchEvent) => Square | undefined} */
export function squareUnder(board, event) {
  board.state.dom.bounds.clear(); // it remembers where it is on the screen, and a banner may have moved it
  const { clientX, clientY } = "touches" in event ? event.touches[0] : event;
  return board.getKeyAtDomPos([clientX, clientY]);
}
