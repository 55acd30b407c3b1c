// Chessground, with the settings that all our boards share.

import { Chessground } from "../vendor/chessground/chessground.min.js";

const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

export const ground = (element, config) =>
  Chessground(element, { animation: { enabled: !calm, duration: 160 }, ...config });

/** The two squares of a move in UCI. */
export const squaresOf = (uci) => (uci ? [uci.slice(0, 2), uci.slice(2, 4)] : undefined);
