// The two players: names, ratings, material and clocks.

import { showClock } from "../clocks.js";
import { byId, counted, fill, make, playerLink } from "../dom.js";
import { turnOf } from "./board.js";

export const opposite = (color) => (color === "white" ? "black" : "white");

export function showSeats(game, at, near) {
  const step = game.steps[at];
  const now = game.now + performance.now() - game.received;
  for (const [id, color] of [["near", near], ["far", opposite(near)]]) {
    const [who, , material, clock] = byId(id).children;
    fill(who, game[color], () => describe(game[color]));
    material.textContent = game.losing ? piecesLeft(step, color) : checksGiven(step, color) || lead(step, color);
    showClock(clock, clocksAt(game, at), color, now);
  }
}

/** Three-check's FEN has those that each side has left to give. */
export function checksGiven({ fen }, color) {
  const left = fen.match(/ (?<white>\d)\+(?<black>\d) /)?.groups[color];
  return left ? `${3 - left} of 3 checks` : "";
}

function lead({ material, fen }, color) {
  if (fen.includes("[")) return ""; // the pockets need the room
  const points = color === "white" ? material : -material;
  return points > 0 ? `+${points} in material` : "";
}

function piecesLeft({ fen }, color) {
  const pieces = fen.split(" ")[0].match(color === "white" ? /[A-Z]/g : /[a-z]/g) ?? [];
  return `${counted(pieces.length, "piece")} left`;
}

function describe({ name, guest, rating, ratingChange: change, hosted, byHand }) {
  return [
    guest ? make("span.name", {}, name) : playerLink(name),
    rating && make("span.muted", {}, ` ${rating}`),
    change && make(change > 0 ? "span.gain" : "span.loss", {}, ` ${signed(change)}`),
    hosted && make("span.tag.hosted", { title: "The server runs this engine" }, `hosted v${hosted}`),
    byHand && make("span.tag.hosted", { title: "A person took over from the engine" }, "partly by hand"),
  ];
}

export const signed = (number, digits = 0) =>
  `${number < 0 ? "−" : "+"}${Math.abs(number).toFixed(digits)}`;

/** In a game that is over, the clocks go back with the moves. */
function clocksAt({ clocks, status, steps }, at) {
  if (!clocks || status === "inGame" || at === steps.length - 1) return clocks;
  const turn = turnOf(steps[at]);
  return { [opposite(turn)]: steps[at].clock, [turn]: steps[Math.max(0, at - 1)].clock };
}
