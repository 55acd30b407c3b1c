// Shows clocks and countdowns, and keeps them ticking. The server alone decides who has flagged.

import { make, setText } from "./dom.js";

export const LOW_MS = 20_000;
/** @type {Map<HTMLElement, number>} */
const deadlines = new Map();

/**
 * What is left now until a time of the server's.
 * @type {(deadline: number, message: Stamped) => number}
 */
export const timeUntil = (deadline, { now, received }) => deadline - now - (performance.now() - received);

/** @type {(clocks: Clocks, color: Color, message: Stamped) => number} */
export const timeLeft = (clocks, color, message) =>
  clocks.running === color ? timeUntil((clocks.since ?? 0) + clocks[color], message) : clocks[color];

/** @type {(element: HTMLElement, clocks: Clocks | null, color: Color, message: Stamped) => void} */
export function showClock(element, clocks, color, message) {
  deadlines.delete(element);
  element.classList.toggle("running", clocks?.running === color);
  if (!clocks) element.textContent = "";
  else if (clocks.running === color) countDown(element, timeLeft(clocks, color, message));
  else write(element, clocks[color]);
}

/** @type {(element: HTMLElement, ms: number) => HTMLElement} */
export function countDown(element, ms) {
  deadlines.set(element, performance.now() + ms);
  write(element, ms);
  return element;
}

/**
 * To stand in a sentence. Its ticks are kept from screen readers.
 * @param {number} ms
 */
export const countdown = (ms) => countDown(make("b.countdown", { role: "timer", ariaLive: "off" }), ms);

/** @type {(element: HTMLElement, remaining: number) => void} */
function write(element, remaining) {
  const ms = Math.max(0, remaining);
  const seconds = Math.floor(ms / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  const tenths = ms < 10_000 && !element.matches(".countdown") ? `.${Math.floor(ms / 100) % 10}` : "";
  setText(element, `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}${tenths}`);
  element.classList.toggle("low", ms < LOW_MS);
}

setInterval(() => {
  for (const [element, deadline] of deadlines) {
    if (element.isConnected) write(element, deadline - performance.now());
    else deadlines.delete(element);
  }
}, 100);
