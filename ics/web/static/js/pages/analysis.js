// The analysis board: both sides' moves with their variations, Bach's lines, and the explorer.

import { setUp } from "../analysis/setup.js";
import * as tree from "../analysis/tree.js";
import { all, button, byId, capital, make, onEntry } from "../dom.js";
import { Board } from "../game/board.js";
import { bindControls } from "../game/controls.js";
import { checksGiven } from "../game/seats.js";
import { moveInWords } from "../game/spoken.js";
import { COLORS, opposite, turnOf } from "../ground.js";
import { shortVerdict } from "../scores.js";
import { connect } from "../site.js";
import { toast } from "../toasts.js";

const SETTLE_MS = 120; // so that positions which are only stepped through cost the server nothing
const COUNTING_MS = 2000;
const LONGEST_TEXT = 8000; // the server's limit on a request

const socket = connect({}, { onRefusal: (words) => showLines([make("li.muted", {}, ...words)]) });
const board = new Board((uci) => play((move) => move.uci === uci), show);
const [variants, engine] = [byId("variant", HTMLSelectElement), byId("engine", HTMLInputElement)];
const textBox = byId("text", HTMLTextAreaElement);
let root = tree.grow(undefined, { fen: "" }); // until the first position has come
let [node, variant, settling] = [root, "chess", 0];
/** @type {Promise<unknown>} */
let playing = Promise.resolve();
/** @type {Record<string, string>} */
let tags = {};
/** @type {Color} */
let orientation = "white";

/** @type {(path: string, options?: RequestInit) => Promise<any>} */
async function ask(path, options) {
  const response = await fetch(path, options).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer?.success) throw new Error(answer?.error ?? "The server cannot be reached just now.");
  return answer;
}

/** @type {(path: string, position: Position) => Promise<any>} */
const about = (path, { fen }) => ask(`/api/${path}?${new URLSearchParams({ variant, fen })}`);
const chosenOption = () => all(`[value="${variant}"]`, variants)[0];

/** The list has no entry for a variant with house rules, until a game brings one. */
function ruledOption() {
  const option = make("option", { value: variant }, variant);
  option.dataset.tag = tags.Variant;
  return option;
}

/** @param {string} text */
function showFault(text) {
  Object.assign(byId("fault"), { textContent: text, hidden: !text });
  if (text) byId("fault").scrollIntoView({ block: "nearest" });
}

/**
 * Resolves to whether the text was a FEN or a game.
 * @param {string} text
 */
async function load(text, ply = Infinity) {
  // Comments are not shown, and may be most of the text.
  const bare = text.replace(/\{[^}]*\}/g, " ").split(/\n\s*\n(?=\[Event )/)[0];
  const body = JSON.stringify({ text: bare, variant: variants.value });
  try {
    if (body.length > LONGEST_TEXT) throw new Error(`Without comments, a game can have ${LONGEST_TEXT} characters.`);
    const answer = await ask("/api/analysis", { method: "POST", body });
    /** @type {TreeNode[]} */
    const nodes = [];
    for (const { parent, ...move } of answer.nodes) nodes.push(tree.grow(nodes[parent], move));
    [root, tags] = [nodes[0], answer.tags];
    variant = answer.variant;
    if (!chosenOption()) variants.append(ruledOption());
    variants.value = variant;
    showFault("");
    goTo(tree.forward(root, ply));
    return true;
  } catch (error) {
    showFault(/** @type {Error} */ (error).message);
    return false;
  }
}

/**
 * Resolves once the node has its legal `moves`.
 * @param {TreeNode} target
 */
async function describe(target) {
  if (!target.moves) {
    const { moves, opening, outcome } = await about("position", target);
    Object.assign(target, { moves, opening, outcome });
    if (target === node) show();
  }
  return target;
}

/**
 * Each move waits for the one before it, which may still be waiting for the server.
 * @param {(move: Position) => boolean} matches
 */
function play(matches) {
  const take = async () => {
    const from = await describe(node);
    const move = from.moves?.find(matches);
    if (!move) return toast("That is not a legal move here.");
    goTo(tree.grow(from, move));
    describe(node).catch(() => {}); // at once, for a quick next move; `consult` reports a failure
  };
  playing = playing.then(take).catch((error) => toast(error.message));
}

/** @param {TreeNode | undefined} target */
function goTo(target) {
  if (!target?.fen) return;
  node = target;
  board.forget();
  show();
  showLines([]);
  byId("explorer").replaceChildren();
  clearTimeout(settling);
  settling = setTimeout(consult, SETTLE_MS);
}

function consult() {
  const wanted = node;
  analyse();
  describe(wanted).then(() => explore(wanted)).catch((error) => toast(error.message));
}

function analyse() {
  if (node.fen) socket.send("analyse", engine.checked ? { variant, fen: node.fen } : {});
}

function show() {
  if (!node.fen) return;
  const legalMoves = node.moves?.flatMap((move) => move.uci ?? []) ?? [];
  board.show(node, orientation, turnOf(node), { legalMoves });
  const { opening } = tree.ancestry(node).find((each) => each.opening) ?? {};
  byId("opening").textContent = node.outcome ?? (opening ? `${opening.eco} ${opening.name}` : "");
  const checks = COLORS.map((color) => checksGiven(node, color) && `${capital(color)}: ${checksGiven(node, color)}`);
  byId("checks").textContent = checks.filter(Boolean).join(" · ");
  byId("last-move").textContent = moveInWords(node);
  byId("board").dataset.variant = variant;
  const list = byId("tree");
  list.replaceChildren(...tree.asButtons(root, node, goTo));
  list.scrollTop = (all("[aria-current]", list)[0]?.offsetTop ?? 0) - list.clientHeight / 2;
  byId("prune", HTMLButtonElement).disabled = node === root;
  byId("promote", HTMLButtonElement).disabled = tree.ancestry(node).every((each) => !each.parent || each.parent.children[0] === each);
  const opponent = chosenOption().dataset.bot ?? "";
  byId("play-on").hidden = !opponent || Boolean(node.outcome);
  byId("play-on", HTMLAnchorElement).href = `/play?${new URLSearchParams({ opponent, variant, fen: node.fen, color: turnOf(node) })}`;
}

/** @type {(items: HTMLElement[], depth?: number) => void} */
function showLines(items, depth) {
  byId("lines").replaceChildren(...items);
  byId("depth").textContent = depth ? `Depth ${depth}` : "";
}

/** @param {TreeNode} wanted */
async function explore(wanted) {
  if (wanted !== node) return;
  /** @type {{moves: {uci: string, san: string, gameID: number, white: number, draws: number, black: number}[], complete: boolean}} */
  const { moves, complete } = await about("explorer", wanted);
  if (wanted !== node) return;
  const note = (/** @type {string} */ text) => make("tr", {}, make("td.muted", { colSpan: 3 }, text));
  const rows = moves.map(({ uci, san, gameID, ...results }) => {
    const games = results.white + results.draws + results.black;
    const shares = Object.entries(results).filter(([, count]) => count).map(([kind, count]) => {
      const share = make(`span.${kind}`, { title: `${count}` }, `${Math.round((100 * count) / games)}%`);
      share.style.flexGrow = String(count);
      return share;
    });
    return make(
      "tr",
      {},
      make("td", {}, button(san, () => play((move) => move.uci === uci), "quiet small")),
      make("td.number", {}, make("a", { href: `/games/${gameID}`, title: "The latest" }, `${games}`)),
      make("td", {}, make("div.shares", {}, ...shares)),
    );
  });
  if (!complete) setTimeout(() => explore(wanted).catch(() => {}), COUNTING_MS);
  const footer = complete ? (rows.length ? [] : [note("No game on this server.")]) : [note("Still counting…")];
  byId("explorer").replaceChildren(...rows, ...footer);
}

/** @param {string} text */
function copy(text) {
  textBox.value = text;
  textBox.select();
  // Without HTTPS there is no clipboard, and the text is left selected instead.
  navigator.clipboard?.writeText(text).then(() => toast("Copied."), () => {});
}

function pgn() {
  const { Variant, SetUp, FEN, ...others } = tags;
  const tag = chosenOption().dataset.tag;
  const usual = !tag && root.fen.startsWith("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq");
  const start = !usual && { SetUp: "1", FEN: root.fen };
  return tree.asPgn(root, { Event: "Analysis", Result: "*", ...others, ...(tag && { Variant: tag }), ...start });
}

socket.on("open", analyse);
socket.on("lines", ({ fen, depth, lines }) => {
  if (fen !== node.fen || !engine.checked) return;
  const items = lines.map(({ score, uci, sans }) =>
    make("li", {}, button([shortVerdict(score), ...sans].join(" "), () => play((move) => move.uci === uci), "quiet")),
  );
  showLines(items, depth);
  board.point(lines[0].uci, "paleBlue");
});
bindControls({
  first: ["Home", () => goTo(root)],
  back: ["ArrowLeft", () => goTo(node.parent)],
  forward: ["ArrowRight", () => goTo(node.children[0])],
  last: ["End", () => goTo(tree.forward(node))],
  flip: ["f", () => ((orientation = opposite(orientation)), show())],
});
const bare = (/** @type {string} */ san) => san.replace(/^P(?=@)|[x+#=!?]/g, "").replaceAll("0", "O");
onEntry("typed-move", (text) => play(({ san, uci }) => uci === text || bare(san ?? "") === bare(text)));
engine.onchange = () => goTo(node);
byId("promote").onclick = () => (tree.promote(node), show());
byId("prune").onclick = () => goTo(tree.prune(node));
byId("paste").onsubmit = async (event) => {
  event.preventDefault();
  if (await load(textBox.value)) scrollTo(0, 0);
};
variants.onchange = () => root.children.length || load("");
byId("set-up").onclick = () => (board.forget(), show(), setUp(node.fen, orientation, load)); // without the arrow
byId("copy-fen").onclick = () => copy(node.fen);
byId("copy-pgn").onclick = () => copy(pgn());
byId("copy-board").onclick = () => copy(tree.asDiagram(node));

const asked = new URLSearchParams(location.search);
variants.value = asked.get("variant") ?? variants.value;
const game = asked.has("game") ? await fetch(`/api/games/${Number(asked.get("game"))}/pgn`) : null;
const ply = location.hash ? Number(location.hash.slice(1)) : Infinity;
if (!(await load(game?.ok ? await game.text() : (asked.get("fen") ?? ""), ply))) {
  const fault = byId("fault").textContent ?? "";
  variants.value = "chess";
  await load("");
  showFault(fault);
}
if (game && !game.ok) showFault("That game could not be fetched.");
