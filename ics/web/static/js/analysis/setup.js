// Setting up a position by hand, on a board of its own that knows no rules.

import { button, byId, make } from "../dom.js";
import { ground } from "../ground.js";

const ROLES = ["king", "queen", "rook", "bishop", "knight", "pawn"];
const CASTLING = { K: ["white", "e1", "h1"], Q: ["white", "e1", "a1"], k: ["black", "e8", "h8"], q: ["black", "e8", "a8"] };
let board;
let chosen = null;

function reveal(shown) {
  for (const id of ["setup", "setup-board"]) byId(id).hidden = !shown;
  for (const id of ["tools", "board"]) byId(id).hidden = shown;
  dispatchEvent(new Event("resize"));
}

/** `load` gets the FEN, and resolves to whether the position was accepted. */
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
  byId("turn").value = fen.split(" ")[1];
  byId("setup-done").onclick = async () => (await load(fenOfTheBoard())) && reveal(false);
}

/** A king and a rook that stand at home may castle. */
function fenOfTheBoard() {
  const stands = (square, color, role) => {
    const piece = board.state.pieces.get(square);
    return piece?.color === color && piece.role === role;
  };
  const rights = Object.entries(CASTLING)
    .filter(([, [color, king, rook]]) => stands(king, color, "king") && stands(rook, color, "rook"))
    .map(([letter]) => letter);
  return `${board.getFen()} ${byId("turn").value} ${rights.join("") || "-"} - 0 1`;
}

function place(event) {
  board.state.dom.bounds.clear();
  const { clientX, clientY } = event.touches?.[0] ?? event;
  const square = chosen && board.getKeyAtDomPos([clientX, clientY]);
  if (!square) return;
  event.stopPropagation();
  event.preventDefault();
  const there = board.state.pieces.get(square);
  const same = there?.color === chosen.color && there.role === chosen.role;
  board.setPieces(new Map([[square, same ? undefined : { ...chosen }]]));
}

for (const type of ["mousedown", "touchstart"]) {
  byId("setup-board").addEventListener(type, place, { capture: true });
}
for (const piece of ["white", "black"].flatMap((color) => ROLES.map((role) => ({ color, role })))) {
  const choice = button(make(`piece.${piece.color}.${piece.role}`), () => {
    chosen = chosen === piece ? null : piece;
    for (const each of byId("palette").children) each.ariaPressed = Boolean(chosen) && each === choice;
  });
  byId("palette").append(Object.assign(choice, { ariaLabel: `${piece.color} ${piece.role}`, ariaPressed: false }));
}
byId("setup-clear").onclick = () => board.set({ fen: "8/8/8/8/8/8/8/8" });
byId("setup-cancel").onclick = () => reveal(false);
