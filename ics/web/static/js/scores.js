// Scores and results in words.

/** @type {Record<string, number>} */
const RESULTS = { "1-0": 1, "0-1": 0, "1/2-1/2": 0.5 };
const [CENTIPAWNS, EXPONENT] = [180, 0.85]; // as in ics/review/chances.py

/**
 * From 0 to 1, so that a pawn shows in a level game and hardly matters in a won one.
 * @param {Score} score
 */
export function whiteShare({ cp = 0, mate, result }) {
  if (result) return RESULTS[result];
  return mate ? Number(mate > 0) : 1 / (1 + Math.exp(-Math.sign(cp) * Math.abs(cp / CENTIPAWNS) ** EXPONENT));
}

/** @param {Score} score */
export function verdict({ cp = 0, mate, result }) {
  if (result) return resultText(result);
  return mate ? `${mate > 0 ? "White" : "Black"} wins in ${Math.abs(mate)}` : signed(cp / 100, 2);
}

/** @param {Score} score */
export const shortVerdict = (score) => (score.mate ? `#${score.mate}` : verdict(score));

/** @param {string} result */
export const resultText = (result) => result.replaceAll("1/2", "½").replace("-", "–");

/** @param {{result: string, reason: string | null}} end */
export const endInWords = ({ result, reason }) => (result === "*" ? `${reason}` : `${resultText(result)} · ${reason}`);

/** @param {number} number */
export const signed = (number, digits = 0) => `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(digits)}`;
