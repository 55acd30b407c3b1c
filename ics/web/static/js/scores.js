// Scores as the server sends them, from White's side: {cp}, {mate} or {result}.

import { signed } from "./game/seats.js";

const RESULTS = { "1-0": 1, "0-1": 0, "1/2-1/2": 0.5 };
const [CENTIPAWNS, EXPONENT] = [180, 0.85]; // as in ics/review/chances.py

/** From 0 to 1, so that a pawn shows in a level game and hardly matters in a won one. */
export function whiteShare({ cp, mate, result }) {
  if (result) return RESULTS[result];
  return mate ? Number(mate > 0) : 1 / (1 + Math.exp(-Math.sign(cp) * Math.abs(cp / CENTIPAWNS) ** EXPONENT));
}

export function verdict({ cp, mate, result }) {
  if (result) return resultText(result);
  return mate ? `${mate > 0 ? "White" : "Black"} wins in ${Math.abs(mate)}` : signed(cp / 100, 2);
}

export const shortVerdict = (score) => (score.mate ? `#${score.mate}` : verdict(score));

export const resultText = (result) => result.replaceAll("1/2", "½").replace("-", "–");
