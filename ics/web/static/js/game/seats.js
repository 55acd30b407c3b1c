// The two players: names, ratings, material, clocks, and any wait for one of them.

import { countdown, showClock, timeUntil } from "../clocks.js";
import { all, byId, counted, fill, make, playerLink } from "../dom.js";
import { opposite, turnOf } from "../ground.js";
import { signed } from "../scores.js";

/** @type {(game: Game, at: number, near: Color) => void} */
export function showSeats(game, at, near) {
  const step = game.steps[at];
  for (const color of [near, opposite(near)]) {
    const [who, , material, wait, clock] = all(":scope > *", byId(color === near ? "near" : "far"));
    fill(who, game[color], () => describe(game[color]));
    material.textContent = game.losing ? piecesLeft(step, color) : checksGiven(step, color) || lead(step, color);
    const [words, deadline] = waitFor(game, color);
    fill(wait, [words, deadline, game.now], () => (deadline ? [words, countdown(timeUntil(deadline, game))] : []));
    showClock(clock, clocksAt(game, at), color, game);
  }
}

/**
 * The one that runs out first.
 * @type {(game: Game, color: Color) => [words: string, deadline: number | undefined]}
 */
function waitFor({ firstMoveBy, awayUntil, steps, halfMoves }, color) {
  const [away, first] = [awayUntil?.[color], turnOf(steps[halfMoves]) === color && firstMoveBy];
  return first && !(away && away < first) ? ["First move in ", first] : ["Disconnected ", away];
}

/**
 * Three-check's FEN has those that each side has left to give.
 * @type {(position: Position, color: Color) => string}
 */
export function checksGiven({ fen }, color) {
  const left = fen.match(/ (?<white>\d)\+(?<black>\d) /)?.groups?.[color];
  return left ? `${3 - Number(left)} of 3 checks` : "";
}

/** @type {(step: Step, color: Color) => string} */
function lead({ material, fen }, color) {
  if (fen.includes("[")) return ""; // the pockets need the room
  const points = color === "white" ? material : -material;
  return points > 0 ? `+${points} in material` : "";
}

/** @type {(step: Step, color: Color) => string} */
function piecesLeft({ fen }, color) {
  const pieces = fen.split(" ")[0].match(color === "white" ? /[A-Z]/g : /[a-z]/g) ?? [];
  return `${counted(pieces.length, "piece")} left`;
}

/** @type {(side: Side) => Child[]} */
function describe({ name, guest, rating, ratingChange: change, hosted, byHand }) {
  return [
    guest ? make("span.name", {}, name) : playerLink(name),
    rating && make("span.muted", {}, ` ${rating}`),
    change && make(change > 0 ? "span.gain" : "span.loss", {}, ` ${signed(change)}`),
    hosted && make("span.tag.hosted", { title: "The server runs this engine" }, `hosted v${hosted}`),
    byHand && make("span.tag.hosted", { title: "A person took over from the engine" }, "partly by hand"),
  ];
}

/**
 * In a game that is over, the clocks go back with the moves.
 * @type {(game: Game, at: number) => Clocks | null}
 */
function clocksAt({ clocks, status, steps }, at) {
  if (!clocks || status === "inGame" || at === steps.length - 1) return clocks;
  const [moved, toMove] = [steps[at].clock, steps[Math.max(0, at - 1)].clock];
  return turnOf(steps[at]) === "white" ? { white: toMove, black: moved } : { white: moved, black: toMove };
}
