// Ways to make the board harder to read.

import { byId, make } from "../dom.js";

const ROLES = ["pawn", "knight", "bishop", "rook", "queen", "king"];
const SHADES = { white: () => "white", black: () => "black", random: () => (Math.random() < 0.5 ? "white" : "black") };
const board = byId("board");
const images = new Map();

/** The picture that the style sheet gives to such a piece. */
function imageOf(color, role) {
  const selector = `piece.${color}.${role}`;
  if (!images.has(selector)) {
    const probe = board.appendChild(make(selector));
    images.set(selector, getComputedStyle(probe).backgroundImage);
    probe.remove();
  }
  return images.get(selector);
}

/** A piece keeps its disguise as it moves, so only those without one get one. */
function paint() {
  const shade = SHADES[byId("shades").value];
  for (const piece of shade ? board.querySelectorAll("cg-board piece") : []) {
    piece.style.backgroundImage ||= imageOf(shade(), ROLES.find((role) => piece.classList.contains(role)));
  }
}

new MutationObserver(paint).observe(board, { childList: true, subtree: true });
byId("shades").onchange = () => {
  for (const piece of board.querySelectorAll("cg-board piece")) piece.style.backgroundImage = "";
  paint();
};

/** For a button whose id is also the board's class. */
export const toggle = (name) => () => (byId(name).ariaPressed = board.classList.toggle(name));
