// The large board: dragging, tapping, premoves, drops, arrows, and the choice of a promotion.

import { button, byId, calm, make } from "../dom.js";
import { ground, ROLES, squaresOf, squareUnder, turnOf } from "../ground.js";
import { dropOf, showPockets } from "./pockets.js";
import { positionInWords } from "./spoken.js";

export class Board {
  #ground;
  #chooser = byId("promotion");
  /** @type {string[]} */
  #legalMoves = [];
  /** @type {Square[]} */
  #captors = [];
  /** @type {Position} */
  #position = { fen: "" };
  /** @type {Role | null} The one that has been picked to drop. */
  #inHand = null;
  /** @type {Map<string, string>} Each castling move, by the same as a king's move onto its rook. */
  #castling = new Map();
  #shown = "";
  #onMove;
  #onCancel;

  /**
   * @param {(uci: string) => void} onMove
   * @param {() => void} show Shows the position again, for a move that was not made after all.
   */
  constructor(onMove, show) {
    this.#onMove = onMove;
    this.#onCancel = () => (this.forget(), show());
    this.#ground = ground(byId("board"), {
      fen: "8/8/8/8/8/8/8/8",
      disableContextMenu: true,
      movable: {
        free: false,
        events: { after: (...move) => this.#moved(...move), afterNewPiece: (role, square) => this.#dropped(role, square) },
      },
      predroppable: { enabled: true },
    });
    this.#chooser.onclick = (event) => void (event.target === this.#chooser && this.#onCancel());
    this.#chooser.onkeydown = (event) => void (event.key === "Escape" && this.#onCancel());
    for (const type of /** @type {const} */ (["mousedown", "touchstart"])) {
      byId("board").addEventListener(type, (event) => this.#pressed(event), { capture: true, passive: true });
    }
  }

  /**
   * Leaves the board alone if nothing has changed: a move may be on its way, or a promotion being chosen.
   * @param {Position} position
   * @param {Color} orientation
   * @param {Color | undefined} color The side that the visitor may move in this position.
   * @param {{legalMoves: string[], mustCapture?: boolean}} rules
   */
  show(position, orientation, color, { legalMoves, mustCapture }) {
    const [turn, before] = [turnOf(position), this.#position];
    this.#legalMoves = color === turn ? legalMoves : [];
    const key = JSON.stringify([position.fen, orientation, color, this.#legalMoves.length]);
    if (key === this.#shown) return;
    [this.#shown, this.#position, this.#chooser.hidden] = [key, position, true];
    const shapes = position.fen === before.fen ? this.#ground.state.drawable.shapes : [];
    this.#ground.set({
      fen: position.fen,
      orientation,
      turnColor: turn,
      check: position.check,
      lastMove: squaresOf(position.uci),
      drawable: { autoShapes: [], shapes },
    });
    const dests = this.#destinations();
    this.#ground.set({ movable: { color, dests } });
    this.#captors = mustCapture ? [...dests.keys()] : [];
    this.#hold(null);
    byId("board").ariaLabel = positionInWords(this.#ground.state.pieces);
    if (!color) this.forgetPremove();
    else if (color === turn) {
      this.#ground.playPremove();
      this.#ground.playPredrop(({ role, key }) => this.#legalMoves.includes(dropOf(role, key)));
    }
  }

  /** So that the next `show` draws all afresh. */
  forget() {
    this.#shown = "";
  }

  forgetPremove() {
    this.#ground.cancelPremove();
    this.#ground.cancelPredrop();
  }

  /** @param {string} uci */
  point(uci, brush = "blue") {
    if (byId("board").hidden) return; // it has no size to draw in
    const [orig, dest] = squaresOf(uci);
    this.#ground.setAutoShapes([{ orig, dest, brush }]);
  }

  /** @param {string | null | undefined} uci The move at whose end the squares all round flash. */
  explode(uci) {
    const [file, rank] = [...(squaresOf(uci).at(-1) ?? "")].map((letter) => letter.charCodeAt(0));
    const around = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => String.fromCharCode(file + x, rank + y)));
    if (!calm) this.#ground.explode(squaresOf(around.join(" ")));
  }

  #destinations() {
    /** @type {Map<Square, Square[]>} */
    const dests = new Map();
    this.#castling.clear();
    for (const [from, to] of this.#legalMoves.map(squaresOf).filter((squares) => squares.length > 1)) {
      const rook = this.#castlingRook(from, to);
      dests.set(from, [...(dests.get(from) ?? []), to, ...rook]);
      if (rook.length) this.#castling.set(from + rook[0], from + to);
    }
    return dests;
  }

  /**
   * A king that goes two squares may instead be put on its rook.
   * @type {(from: Square, to: Square) => Square[]}
   */
  #castlingRook(from, to) {
    const { pieces } = this.#ground.state;
    const castles = pieces.get(from)?.role === "king" && Math.abs(from.charCodeAt(0) - to.charCodeAt(0)) === 2;
    return castles && !pieces.has(to) ? squaresOf(`${to > from ? "h" : "a"}${from[1]}`) : [];
  }

  /**
   * Marks where that role can be dropped; or with none, the pieces that must capture.
   * @param {Role | null} role
   */
  #hold(role) {
    const { orientation, movable, highlight } = this.#ground.state;
    const drops = role ? this.#legalMoves.filter((uci) => uci.startsWith(dropOf(role))).flatMap(squaresOf) : [];
    this.#inHand = role;
    highlight.custom = new Map();
    for (const square of this.#captors) highlight.custom.set(square, "captor");
    for (const square of drops) highlight.custom.set(square, "move-dest");
    this.#ground.state.dom.redraw();
    const color = movable.color === "both" ? undefined : movable.color;
    showPockets(this.#position, orientation, color, role, (...pick) => this.#pick(...pick));
  }

  /** @type {(role: Role, event?: MouseEvent | TouchEvent) => void} */
  #pick(role, event) {
    const color = /** @type {Color} */ (this.#ground.state.movable.color);
    this.#ground.state.dom.bounds.clear();
    this.#ground.cancelMove();
    this.#hold(!event && role === this.#inHand ? null : role);
    if (event) this.#ground.dragNewPiece({ role, color }, /** @type {MouseEvent & TouchEvent} */ (event));
  }

  /** @param {MouseEvent | TouchEvent} event */
  #pressed(event) {
    // Chessground keeps the press from taking the focus, and a text box would keep the keys.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const [square, role] = [squareUnder(this.#ground, event), this.#inHand];
    if (!role) return;
    this.#hold(null);
    if (this.#legalMoves.includes(dropOf(role, square))) this.#onMove(dropOf(role, square));
  }

  /** @type {(role: Role, square: Square) => void} */
  #dropped(role, square) {
    this.#hold(null);
    if (this.#legalMoves.includes(dropOf(role, square))) this.#onMove(dropOf(role, square));
    else this.#onCancel();
  }

  /** @type {(from: Square, to: Square, how: {premove: boolean}) => void} */
  #moved(from, to, { premove }) {
    const moves = this.#legalMoves.filter((uci) => uci.startsWith(this.#castling.get(from + to) ?? from + to));
    if (moves.length === 1) this.#onMove(moves[0]);
    else if (moves.length && premove) this.#onMove(`${from}${to}q`);
    else if (moves.length) this.#choose(moves);
    else this.#onCancel();
  }

  /** @param {string[]} promotions */
  #choose(promotions) {
    const color = this.#ground.state.movable.color;
    const choices = Object.entries(ROLES).flatMap(([letter, role]) => {
      const uci = promotions.find((move) => move[4] === letter.toLowerCase());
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
