// Chessground, with the settings that all our boards share.

import { Chessground } from "../vendor/chessground/chessground.min.js";

const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

export const ground = (element, config) =>
  Chessground(element, { animation: { enabled: !calm, duration: 160 }, ...config });

/** The two squares of a move in UCI, or the one of a drop. */
export const squaresOf = (uci) => uci?.match(/[a-h][1-8]/g) ?? undefined;
