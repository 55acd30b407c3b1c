// Ways to make the board harder to read.

import { all, byId, make } from "../dom.js";
import { ROLES } from "../ground.js";

/** @type {Record<string, (() => Color) | undefined>} */
const SHADES = { white: () => "white", black: () => "black", random: () => (Math.random() < 0.5 ? "white" : "black") };
const [board, choice] = [byId("board"), byId("shades", HTMLSelectElement)];
const images = new Map();

/**
 * The picture that the style sheet gives to such a piece.
 * @param {string} selector
 */
function imageOf(selector) {
  if (!images.has(selector)) {
    const probe = board.appendChild(make(selector));
    images.set(selector, getComputedStyle(probe).backgroundImage);
    probe.remove();
  }
  return images.get(selector);
}

/** A piece keeps its disguise as it moves, so only those without one get one. */
function paint() {
  const shade = SHADES[choice.value];
  if (!shade) return;
  for (const piece of all("cg-board piece", board)) {
    const role = Object.values(ROLES).find((each) => piece.classList.contains(each));
    piece.style.backgroundImage ||= imageOf(`piece.${shade()}.${role}`);
  }
}

new MutationObserver(paint).observe(board, { childList: true, subtree: true });
choice.onchange = () => {
  for (const piece of all("cg-board piece", board)) piece.style.backgroundImage = "";
  paint();
};

/** @param {string} name Of a button, and of the class that it gives to the board. */
export const toggle = (name) => () => (byId(name).ariaPressed = String(board.classList.toggle(name)));
