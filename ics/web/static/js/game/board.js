// The large board: dragging, tapping, premoves, drops and the choice of a promotion.

import { button, byId, make } from "../dom.js";
import { ground, squaresOf } from "../ground.js";
import { dropOf, showPockets } from "./pockets.js";

const ROLES = { q: "queen", r: "rook", b: "bishop", n: "knight", k: "king" };

export const turnOf = (step) => (step.fen.split(" ")[1] === "w" ? "white" : "black");

export class Board {
  #ground;
  #chooser = byId("promotion");
  #legalMoves = [];
  #captors = [];
  #step;
  #inHand = null; // the role that has been picked to drop
  #onMove;
  #onCancel;

  /** `onCancel` must put back a piece whose move was not made after all. */
  constructor(onMove, onCancel) {
    [this.#onMove, this.#onCancel] = [onMove, onCancel];
    this.#ground = ground(byId("board"), {
      fen: "8/8/8/8/8/8/8/8",
      movable: {
        free: false,
        events: { after: (...move) => this.#moved(...move), afterNewPiece: (...drop) => this.#dropped(...drop) },
      },
      predroppable: { enabled: true },
    });
    this.#chooser.onclick = (event) => event.target === this.#chooser && onCancel();
    this.#chooser.onkeydown = (event) => event.key === "Escape" && onCancel();
    // Chessground remembers where it is on the screen, and a banner may have moved it since.
    for (const type of ["mousedown", "touchstart"]) {
      const pressed = (event) => (this.#ground.state.dom.bounds.clear(), this.#place(event));
      byId("board").addEventListener(type, pressed, { capture: true, passive: true });
    }
  }

  /** `color` is the side that the visitor may move in this position, if any. */
  show(step, orientation, color, { legalMoves, mustCapture }) {
    const turn = turnOf(step);
    const dests = new Map();
    this.#legalMoves = color === turn ? legalMoves : [];
    for (const [from, to] of this.#legalMoves.map(squaresOf)) {
      if (to) dests.set(from, [...(dests.get(from) ?? []), to]);
    }
    this.#chooser.hidden = true;
    this.#captors = mustCapture ? [...dests.keys()] : [];
    this.#step = step;
    this.#ground.set({
      fen: step.fen,
      orientation,
      turnColor: turn,
      check: step.check,
      lastMove: squaresOf(step.uci),
      movable: { color, dests },
      drawable: { autoShapes: [] },
    });
    this.#hold(null);
    if (!color) this.forgetPremove();
    else if (color === turn) {
      this.#ground.playPremove();
      this.#ground.playPredrop(({ role, key }) => this.#legalMoves.includes(dropOf(role, key)));
    }
  }

  forgetPremove() {
    this.#ground.cancelPremove();
    this.#ground.cancelPredrop();
  }

  point(uci, brush = "blue") {
    if (byId("board").hidden) return; // it has no size to draw in
    const [orig, dest] = squaresOf(uci);
    this.#ground.setAutoShapes([{ orig, dest, brush }]);
  }

  /** Marks where that role can be dropped; or with none, the pieces that must capture. */
  #hold(role) {
    const { orientation, movable, highlight } = this.#ground.state;
    const drops = role ? this.#legalMoves.filter((uci) => uci.startsWith(dropOf(role, ""))) : [];
    this.#inHand = role;
    highlight.custom = new Map([
      ...this.#captors.map((square) => [square, "captor"]),
      ...drops.map((uci) => [uci.slice(2), "move-dest"]),
    ]);
    this.#ground.state.dom.redraw();
    showPockets(this.#step, orientation, movable.color, role, (...pick) => this.#pick(...pick));
  }

  #pick(role, event) {
    this.#ground.state.dom.bounds.clear();
    this.#ground.cancelMove();
    this.#hold(!event && role === this.#inHand ? null : role);
    if (event) this.#ground.dragNewPiece({ role, color: this.#ground.state.movable.color }, event);
  }

  #place(event) {
    const role = this.#inHand;
    if (!role) return;
    const { clientX, clientY } = event.touches?.[0] ?? event;
    const uci = dropOf(role, this.#ground.getKeyAtDomPos([clientX, clientY]));
    this.#hold(null);
    if (this.#legalMoves.includes(uci)) this.#onMove(uci);
  }

  #dropped(role, square) {
    this.#hold(null);
    if (this.#legalMoves.includes(dropOf(role, square))) this.#onMove(dropOf(role, square));
    else this.#onCancel();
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
