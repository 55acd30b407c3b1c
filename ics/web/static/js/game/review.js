// For a game that is over: its review, as a graph, advice on each move, and a table.

import { across, drawing } from "../chart.js";
import { byId, capital, fill, make } from "../dom.js";
import { COLORS, turnOf } from "../ground.js";
import { shortVerdict, verdict, whiteShare } from "../scores.js";
import { isLive, isStored } from "./updates.js";

/** @typedef {import("../chart.js").Path} Path */

const POLL_MS = 700;
const RETRY_MS = 5000;
const JUDGEMENTS = /** @type {const} */ (["inaccuracy", "mistake", "blunder"]);
const fen = byId("fen", HTMLInputElement);

export class Review {
  /** @type {ReviewedMove[]} Once the review has come. */
  moves = [];
  /** @type {Partial<GameReview>} */
  #review = {};
  /** @type {Step[]} */
  #steps = [];
  #at = 0;
  #goTo;

  /** @param {(ply: number) => void} goTo */
  constructor(goTo) {
    this.#goTo = goTo;
    byId("evaluation").onclick = ({ clientX }) => {
      const { left, width } = byId("evaluation").getBoundingClientRect();
      goTo(Math.round(((clientX - left) / width) * (this.#steps.length - 1)));
    };
    fen.onfocus = () => fen.select();
  }

  /** @type {(game: Game, at: number, board: import("./board.js").Board) => void} */
  show(game, at, board) {
    const over = !(isLive(game) || isStored(game));
    byId("summary").hidden = !over;
    byId("review").hidden = !over || game.steps.length < 2;
    if (!over) return;
    if (!this.#steps.length) this.#fetch(game.gameID);
    [this.#steps, this.#at] = [game.steps, at];
    const [move, { complete, start }] = [this.moves[at - 1], this.#review];
    const score = at ? move?.score : start;
    fen.value = game.steps[at].fen;
    byId("analyse", HTMLAnchorElement).href = `/analysis?game=${game.gameID}#${at}`;
    byId("verdict").textContent = score ? verdict(score) : complete ? "" : "Thinking…";
    byId("next-mistake", HTMLButtonElement).disabled = !this.#mistakes().length;
    fill(byId("advice"), move ?? null, () => (move ? advice(move) : []));
    if (move?.judgement) board.point(move.bestUCI, "green");
    this.#draw();
  }

  nextMistake() {
    const plies = this.#mistakes().map((move) => move.ply);
    if (plies.length) this.#goTo(plies.find((ply) => ply > this.#at) ?? plies[0]);
  }

  #mistakes() {
    return this.moves.filter(({ judgement }) => judgement && judgement !== "inaccuracy");
  }

  /** @param {number} id */
  async #fetch(id) {
    const response = await fetch(`/api/games/${id}/review`).catch(() => null);
    if (response?.ok) {
      /** @type {GameReview} */
      const review = (this.#review = await response.json());
      const { complete, start, opening, moves } = review;
      this.moves = moves;
      // The engine does not play every variant.
      byId("evaluation").hidden = complete && !start && !moves.length;
      byId("unreviewed").hidden = !byId("evaluation").hidden;
      byId("annotated").hidden = !moves.length;
      byId("opening").textContent = opening.name ? `${opening.eco} ${opening.name}` : "";
      byId("legend").textContent = moves.some((move) => move.engine)
        ? "Dashed in the graph: each engine’s own score, White’s in orange and Black’s in blue."
        : "";
      if (moves.length) byId("accuracy").replaceChildren(...table(review));
      this.#goTo(this.#at);
    }
    if (this.#review.complete || response?.status === 400) return;
    setTimeout(() => this.#fetch(id), response?.ok ? POLL_MS : RETRY_MS);
  }

  #draw() {
    const x = (/** @type {number} */ ply) => ply / Math.max(1, this.#steps.length - 1);
    const scores = [this.#review.start, ...this.moves.map((move) => move.score)];
    const line = scores.flatMap((score, ply) => (score ? [[x(ply), whiteShare(score)]] : []));
    const end = line.at(-1)?.[0] ?? 0;
    const longest = Math.max(...this.moves.map((move) => move.seconds), 1);
    /** @type {(color: Color) => Path} */
    const opinion = (color) => {
      const own = this.moves.filter(({ ply }) => turnOf(this.#steps[ply - 1]) === color);
      return [`own of-${color}`, own.flatMap(({ ply, engine }) => (engine ? [[x(ply), whiteShare(engine.score)]] : []))];
    };
    /** @type {(kind: string) => Path} */
    const dots = (kind) => {
      const marked = this.moves.filter((move) => move.judgement === kind);
      return [`mark ${kind}`, ...marked.map(({ ply, score }) => Array(2).fill([x(ply), whiteShare(score)]))];
    };
    /** @type {Path[]} */
    const paths = [
      ["black", [[0, 1], ...line, [end, 1]]],
      ["white", [[0, 0], ...line, [end, 0]]],
      ["grid", across(0.5)],
      ["time", ...this.moves.map(({ ply, seconds }) => [[x(ply), 0], [x(ply), seconds / longest / 5]])],
      ...COLORS.map(opinion),
      ["curve", [[x(this.#at), 0], [x(this.#at), 1]]],
      ...JUDGEMENTS.map(dots),
    ];
    const drawn = paths.filter(([, points]) => points?.length);
    byId("evaluation").replaceChildren(drawing("White’s chances, move by move", drawn));
  }
}

/** @type {(move: ReviewedMove) => Child[]} */
function advice({ san, judgement, best, line, seconds, engine }) {
  const own = engine && `; its engine said ${shortVerdict(engine.score)} at depth ${engine.depth}, ${engine.nodes.toLocaleString()} nodes`;
  return [
    judgement && make(`b.${judgement}`, {}, `${san} is ${judgement === "inaccuracy" ? "an" : "a"} ${judgement}. `),
    judgement ? `Better: ${line.slice(0, 6).join(" ")}` : best === san && `${san} is best.`,
    make("small", {}, `${seconds.toFixed(1)} s`, own),
  ];
}

/** @param {GameReview} review */
function table(review) {
  /** @type {(tag: string, first: string, ...rest: (string | number)[]) => HTMLElement} */
  const row = (tag, first, ...rest) =>
    make("tr", {}, make(tag, {}, first), ...rest.map((text) => make(`${tag}.number`, {}, `${text}`)));
  const figures = (/** @type {Accuracy} */ part) => (part.moves ? `${Math.round(part.accuracy)}% (${part.averageLoss})` : "–");
  const phases = Object.keys(review.white.phases);
  return [
    row("th", "Player", "Accuracy (average loss)", ...phases.map(capital), "Inaccuracies", "Mistakes", "Blunders"),
    ...COLORS.map((color) => review[color]).map((side) =>
      row("td", side.name, figures(side), ...phases.map((phase) => figures(side.phases[phase])), ...JUDGEMENTS.map((kind) => side[kind])),
    ),
  ];
}
