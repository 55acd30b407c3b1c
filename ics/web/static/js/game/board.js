// The large board: dragging, tapping, premoves and the choice of a promotion.

import { button, byId, make } from "../dom.js";
import { ground, squaresOf } from "../ground.js";

const ROLES = { q: "queen", r: "rook", b: "bishop", n: "knight", k: "king" };

export const turnOf = (step) => (step.fen.split(" ")[1] === "w" ? "white" : "black");

export class Board {
  #ground;
  #chooser = byId("promotion");
  #legalMoves = [];
  #onMove;
  #onCancel;

  /** `onCancel` must put back a piece whose move was not made after all. */
  constructor(onMove, onCancel) {
    [this.#onMove, this.#onCancel] = [onMove, onCancel];
    this.#ground = ground(byId("board"), {
      fen: "8/8/8/8/8/8/8/8",
      movable: { free: false, events: { after: (...move) => this.#moved(...move) } },
    });
    this.#chooser.onclick = (event) => event.target === this.#chooser && onCancel();
    this.#chooser.onkeydown = (event) => event.key === "Escape" && onCancel();
    // Chessground remembers where it is on the screen, and a banner may have moved it since.
    for (const type of ["mousedown", "touchstart"]) {
      const forget = () => this.#ground.state.dom.bounds.clear();
      byId("board").addEventListener(type, forget, { capture: true, passive: true });
    }
  }

  /** `color` is the side that the visitor may move in this position, if any. */
  show(step, orientation, color, { legalMoves, mustCapture }) {
    const turn = turnOf(step);
    const dests = new Map();
    this.#legalMoves = color === turn ? legalMoves : [];
    for (const [from, to] of this.#legalMoves.map(squaresOf)) {
      dests.set(from, [...(dests.get(from) ?? []), to]);
    }
    this.#chooser.hidden = true;
    const captors = mustCapture ? [...dests.keys()] : [];
    this.#ground.state.highlight.custom = new Map(captors.map((square) => [square, "captor"]));
    this.#ground.set({
      fen: step.fen,
      orientation,
      turnColor: turn,
      check: step.check,
      lastMove: squaresOf(step.uci),
      movable: { color, dests },
      drawable: { autoShapes: [] },
    });
    if (!color) this.#ground.cancelPremove();
    else if (color === turn) this.#ground.playPremove();
  }

  forgetPremove() {
    this.#ground.cancelPremove();
  }

  point(uci, brush = "blue") {
    if (byId("board").hidden) return; // it has no size to draw in
    const [orig, dest] = squaresOf(uci);
    this.#ground.setAutoShapes([{ orig, dest, brush }]);
  }

  #moved(from, to, { premove }) {
    const moves = this.#legalMoves.filter((uci) => uci.startsWith(from + to));
    if (!moves.length) this.#onCancel();
    else if (moves.length === 1) this.#onMove(moves[0]);
    else if (premove) this.#onMove(`${from}${to}q`);
    else this.#choose(moves);
  }

  #choose(promotions) {
    const color = this.#ground.state.movable.color;
    const choices = Object.entries(ROLES).flatMap(([letter, role]) => {
      const uci = promotions.find((move) => move[4] === letter);
      if (!uci) return [];
      const choice = button(make(`piece.${color}.${role}`), () => {
        this.#chooser.hidden = true;
        this.#onMove(uci);
      });
      return Object.assign(choice, { ariaLabel: role, title: role });
    });
    this.#chooser.replaceChildren(...choices);
    this.#chooser.hidden = false;
    choices[0].focus();
  }
}
