// Moves and positions in words, for a screen reader.

import { capital } from "../dom.js";
import { COLORS, opposite, ROLES, turnOf } from "../ground.js";

/** @type {Record<string, string>} */
const SIGNS = {
  "O-O-O": "castles long",
  "O-O": "castles short",
  x: "takes",
  "@": "dropped on",
  "=": "promotes to",
  "+": ", check",
  "#": ", mate",
  ...ROLES,
};

/**
 * Such as "White: knight takes f3, check".
 * @param {Position} position
 */
export function moveInWords(position) {
  const parts = position.san?.replace(/^@/, "P@").match(/O-O-O|O-O|[a-h][1-8]|./g);
  const words = parts?.map((part) => SIGNS[part] ?? part).join(" ").replace(" ,", ",");
  return words ? `${capital(opposite(turnOf(position)))}: ${words}` : "";
}

/** @param {import("@lichess-org/chessground/types").Pieces} pieces */
export function positionInWords(pieces) {
  const army = (/** @type {Color} */ color) =>
    [..."KQRBNP"].flatMap((letter) => {
      const squares = [...pieces].filter(([, piece]) => piece.color === color && piece.role === ROLES[letter]);
      return squares.length ? `${ROLES[letter]} ${squares.map(([square]) => square).sort().join(" ")}` : [];
    });
  return `The board. ${COLORS.map((color) => `${capital(color)}: ${army(color).join(", ") || "nothing"}.`).join(" ")}`;
}
