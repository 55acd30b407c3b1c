// Positions with their variations. A node has `fen`, `san`, `uci`, a `parent`, and `children`,
// of which the first is the main line.

import { button, make } from "../dom.js";
import { turnOf } from "../game/board.js";

const PIECES = Object.fromEntries([..."KQRBNPkqrbnp"].map((letter, n) => [letter, "♔♕♖♗♘♙♚♛♜♝♞♟"[n]]));

/** The same node, if the move has been made there before. */
export function grow(parent, move) {
  const known = parent?.children.find((child) => child.uci === move.uci);
  const node = known ?? { ...move, parent, children: [] };
  if (!known) parent?.children.push(node);
  return node;
}

export function ancestry(node) {
  const nodes = [];
  for (; node; node = node.parent) nodes.push(node);
  return nodes;
}

export function forward(node, plies = Infinity) {
  for (; plies > 0 && node.children.length; plies--) node = node.children[0];
  return node;
}

export function promote(node) {
  for (const each of ancestry(node).slice(0, -1)) {
    each.parent.children.sort((a, b) => (b === each) - (a === each));
  }
}

export function prune(node) {
  node.parent.children = node.parent.children.filter((child) => child !== node);
  return node.parent;
}

/** Walks a line from its first move. `move` gets a node and its text, and `aside` a variation. */
function walk(first, move, aside, withSiblings = true) {
  const parts = [];
  for (let node = first, numbered = true; node; node = node.children[0], withSiblings = true) {
    const [white, number] = [turnOf(node.parent) === "white", node.parent.fen.split(" ").at(-1)];
    parts.push(move(node, `${white ? `${number}. ` : numbered ? `${number}... ` : ""}${node.san}`));
    const others = withSiblings ? node.parent.children.slice(1) : [];
    parts.push(...others.map((other) => aside(walk(other, move, aside, false))));
    numbered = others.length > 0;
  }
  return parts;
}

export function asButtons(root, current, goTo) {
  const move = (node, text) =>
    Object.assign(button(text, () => goTo(node)), { tabIndex: -1, ariaCurrent: node === current ? "step" : null });
  return walk(root.children[0], move, (parts) => make("div.variation", {}, ...parts));
}

export function asPgn(root, tags) {
  const heading = Object.entries(tags).map(([name, value]) => `[${name} "${value.replace(/["\\]/g, "'")}"]\n`);
  const moves = walk(root.children[0], (_, text) => text, (parts) => `(${parts.join(" ")})`);
  return `${heading.join("")}\n${[...moves, tags.Result].join(" ").replace(/(.{1,79})(?: |$)/g, "$1\n")}`;
}

export function asDiagram({ fen }) {
  const ranks = fen.split(/[ []/)[0].replaceAll("~", "").replace(/\d/g, (gap) => "·".repeat(gap)).split("/");
  const rows = ranks.map((rank, n) => `${8 - n} ${[...rank].map((each) => PIECES[each] ?? each).join(" ")}`);
  return `${rows.join("\n")}\n  a b c d e f g h\n`;
}
