// Positions with their variations.

import { button, make } from "../dom.js";
import { turnOf } from "../ground.js";

const PIECES = Object.fromEntries([..."KQRBNPkqrbnp"].map((letter, n) => [letter, "♔♕♖♗♘♙♚♛♜♝♞♟"[n]]));

/**
 * The same node, if the move has been made there before.
 * @type {(parent: TreeNode | undefined, move: Position) => TreeNode}
 */
export function grow(parent, move) {
  const known = parent?.children.find((child) => child.uci === move.uci);
  const node = known ?? { ...move, parent, children: [] };
  if (!known) parent?.children.push(node);
  return node;
}

/** @param {TreeNode | undefined} node */
export function ancestry(node) {
  const nodes = [];
  for (; node; node = node.parent) nodes.push(node);
  return nodes;
}

/** @param {TreeNode} node */
export function forward(node, plies = Infinity) {
  for (; plies > 0 && node.children.length; plies--) node = node.children[0];
  return node;
}

/** @param {TreeNode} node */
export function promote(node) {
  for (const each of ancestry(node)) each.parent?.children.sort((a, b) => Number(b === each) - Number(a === each));
}

/** @param {TreeNode} node */
export function prune(node) {
  if (node.parent) node.parent.children = node.parent.children.filter((child) => child !== node);
  return node.parent;
}

/**
 * Walks a line from its first move.
 * @template T
 * @param {TreeNode} first
 * @param {(node: TreeNode, text: string) => T} move
 * @param {(variation: T[]) => T} aside
 * @returns {T[]}
 */
function walk(first, move, aside, withSiblings = true) {
  const parts = [];
  for (let node = first, numbered = true; node?.parent; node = node.children[0], withSiblings = true) {
    const [white, number] = [turnOf(node.parent) === "white", node.parent.fen.split(" ").at(-1)];
    parts.push(move(node, `${white ? `${number}. ` : numbered ? `${number}... ` : ""}${node.san}`));
    const others = withSiblings ? node.parent.children.slice(1) : [];
    parts.push(...others.map((other) => aside(walk(other, move, aside, false))));
    numbered = others.length > 0;
  }
  return parts;
}

/** @type {(root: TreeNode, current: TreeNode, goTo: (node: TreeNode) => void) => HTMLElement[]} */
export function asButtons(root, current, goTo) {
  /** @type {(node: TreeNode, text: string) => HTMLElement} */
  const move = (node, text) =>
    Object.assign(button(text, () => goTo(node)), { tabIndex: -1, ariaCurrent: node === current ? "step" : null });
  return walk(root.children[0], move, (parts) => make("div.variation", {}, ...parts));
}

/** @type {(root: TreeNode, tags: Record<string, string>) => string} */
export function asPgn(root, tags) {
  const heading = Object.entries(tags).map(([name, value]) => `[${name} "${value.replace(/["\\]/g, "'")}"]\n`);
  const moves = walk(root.children[0], (_, text) => text, (parts) => `(${parts.join(" ")})`);
  return `${heading.join("")}\n${[...moves, tags.Result].join(" ").replace(/(.{1,79})(?: |$)/g, "$1\n")}`;
}

/** @param {Position} position */
export function asDiagram({ fen }) {
  const ranks = fen.split(/[ []/)[0].replaceAll("~", "").replace(/\d/g, (gap) => "·".repeat(Number(gap))).split("/");
  const rows = ranks.map((rank, n) => `${8 - n} ${[...rank].map((each) => PIECES[each] ?? each).join(" ")}`);
  return `${rows.join("\n")}\n  a b c d e f g h\n`;
}
