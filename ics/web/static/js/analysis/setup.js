// Setting up a position by hand, on a board of its own that knows no rules.

import { all, button, byId, make } from "../dom.js";
import { COLORS, ground, ROLES, squaresOf, squareUnder } from "../ground.js";

const CASTLING = { K: "e1h1", Q: "e1a1", k: "e8h8", q: "e8a8" };
const turn = byId("turn", HTMLSelectElement);
/** @type {Ground} */
let board;
/** @type {{color: Color, role: Role} | null} */
let chosen = null;

/** @param {boolean} shown */
function reveal(shown) {
  for (const id of ["setup", "setup-board"]) byId(id).hidden = !shown;
  for (const id of ["tools", "board"]) byId(id).hidden = shown;
  dispatchEvent(new Event("resize"));
}

/**
 * `load` gets the FEN, and resolves to whether the position was accepted.
 * @type {(fen: string, orientation: Color, load: (fen: string) => Promise<boolean>) => void}
 */
export function setUp(fen, orientation, load) {
  reveal(true);
  scrollTo(0, 0);
  board?.destroy();
  board = ground(byId("setup-board"), {
    fen,
    orientation,
    autoCastle: false,
    highlight: { lastMove: false },
    draggable: { deleteOnDropOff: true },
    selectable: { enabled: false },
  });
  turn.value = fen.split(" ")[1];
  byId("setup-done").onclick = async () => (await load(fenOfTheBoard())) && reveal(false);
}

/** A king and a rook that stand at home may castle. */
function fenOfTheBoard() {
  const rights = Object.entries(CASTLING).flatMap(([letter, squares]) => {
    const color = letter < "a" ? "white" : "black";
    const [king, rook] = squaresOf(squares).map((square) => board.state.pieces.get(square));
    return king?.role === "king" && rook?.role === "rook" && king.color === color && rook.color === color ? letter : [];
  });
  return `${board.getFen()} ${turn.value} ${rights.join("") || "-"} - 0 1`;
}

/** @param {MouseEvent | TouchEvent} event */
function place(event) {
  const square = squareUnder(board, event);
  if (!(square && chosen)) return;
  event.stopPropagation();
  event.preventDefault();
  const there = board.state.pieces.get(square);
  const same = there?.color === chosen.color && there.role === chosen.role;
  board.setPieces(new Map([[square, same ? undefined : { ...chosen }]]));
}

for (const type of /** @type {const} */ (["mousedown", "touchstart"])) {
  byId("setup-board").addEventListener(type, place, { capture: true });
}
for (const piece of COLORS.flatMap((color) => [..."KQRBNP"].map((letter) => ({ color, role: ROLES[letter] })))) {
  const choice = button(make(`piece.${piece.color}.${piece.role}`), () => {
    chosen = chosen === piece ? null : piece;
    for (const each of all("#palette button")) each.ariaPressed = String(Boolean(chosen) && each === choice);
  });
  byId("palette").append(Object.assign(choice, { ariaLabel: `${piece.color} ${piece.role}`, ariaPressed: "false" }));
}
byId("setup-clear").onclick = () => board.set({ fen: "8/8/8/8/8/8/8/8" });
byId("setup-cancel").onclick = () => reveal(false);
