// The list of moves.

import { all, button, byId, fill, make } from "../dom.js";
import { turnOf } from "../ground.js";

const list = byId("moves");

/**
 * `reviewed` has the moves of the game's review, if there is one yet.
 * @type {(steps: Step[], reviewed: ReviewedMove[], at: number, goTo: (ply: number) => void) => void}
 */
export function showMoves(steps, reviewed, at, goTo) {
  fill(list, [steps.map((step) => step.san), reviewed.length], () => rows(steps, reviewed, goTo));
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = all("button", list)[at - 1];
  current?.setAttribute("aria-current", "step");
  // Not scrollIntoView, which on a phone would scroll the board out of sight.
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
}

/** @type {(steps: Step[], reviewed: ReviewedMove[], goTo: (ply: number) => void) => Child[]} */
function rows(steps, reviewed, goTo) {
  const made = [];
  for (let ply = 1; ply < steps.length; ply++) {
    const before = steps[ply - 1];
    if (turnOf(before) === "white" || ply === 1) {
      made.push(make("li", {}, make("small", {}, before.fen.split(" ").at(-1))));
    }
    const move = button(steps[ply].san, () => goTo(ply), turnOf(before));
    const { judgement, seconds } = reviewed[ply - 1] ?? {};
    if (judgement) move.classList.add((move.title = judgement));
    if (seconds) move.dataset.time = `${seconds.toFixed(seconds < 10 ? 1 : 0)}s`;
    move.tabIndex = -1; // the arrow keys do it, and there may be hundreds
    made.at(-1)?.append(move);
  }
  return made;
}
