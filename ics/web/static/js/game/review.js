// For a game that is over: its review, as a graph, advice on each move, and a table.

import { across, drawing } from "../chart.js";
import { byId, fill, make } from "../dom.js";
import { shortVerdict, verdict, whiteShare } from "../scores.js";
import { turnOf } from "./board.js";

const POLL_MS = 700;
const RETRY_MS = 5000;
const COLORS = ["white", "black"];
const JUDGEMENTS = { inaccuracy: "Inaccuracies", mistake: "Mistakes", blunder: "Blunders" };
const capital = (word) => word[0].toUpperCase() + word.slice(1);

export class Review {
  /** The review's moves, once it has come. */
  moves = [];
  #review = {};
  #game;
  #at = 0;
  #goTo;

  constructor(goTo) {
    this.#goTo = goTo;
    byId("evaluation").onclick = ({ clientX, currentTarget }) => {
      const { left, width } = currentTarget.getBoundingClientRect();
      goTo(Math.round(((clientX - left) / width) * this.#game.halfMoves));
    };
    byId("fen").onfocus = ({ target }) => target.select();
  }

  show(game, at, board) {
    const over = !["inGame", "adjourned", "interrupted"].includes(game.status);
    byId("review").hidden = byId("summary").hidden = !over;
    if (!over) return;
    if (!this.#game) this.#fetch(game.gameID);
    [this.#game, this.#at] = [game, at];
    const [move, { complete, start }] = [this.moves[at - 1], this.#review];
    const score = at ? move?.score : start;
    byId("fen").value = game.steps[at].fen;
    byId("analyse").href = `/analysis?game=${game.gameID}#${at}`;
    byId("verdict").textContent = score ? verdict(score) : complete ? "" : "Thinking…";
    byId("next-mistake").disabled = !this.#mistakes().length;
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

  async #fetch(id) {
    const response = await fetch(`/api/games/${id}/review`).catch(() => null);
    if (response?.ok) {
      const { complete, start, opening, moves } = (this.#review = await response.json());
      this.moves = moves;
      // The engine does not play every variant.
      byId("evaluation").hidden = complete && !start && !moves.length;
      byId("annotated").hidden = !moves.length;
      byId("opening").textContent = opening.name ? `${opening.eco} ${opening.name}` : "";
      byId("legend").textContent = moves.some((move) => move.engine)
        ? "Dashed in the graph: each engine’s own score, White’s in orange and Black’s in blue."
        : "";
      if (moves.length) byId("accuracy").replaceChildren(...table(this.#review));
      this.#goTo(this.#at);
    }
    if (this.#review.complete || response?.status === 400) return;
    setTimeout(() => this.#fetch(id), response?.ok ? POLL_MS : RETRY_MS);
  }

  #draw() {
    const x = (ply) => ply / Math.max(1, this.#game.halfMoves);
    const scores = [this.#review.start, ...this.moves.map((move) => move.score)];
    const line = scores.flatMap((score, ply) => (score ? [[x(ply), whiteShare(score)]] : []));
    const end = line.at(-1)?.[0] ?? 0;
    const longest = Math.max(...this.moves.map((move) => move.seconds), 1);
    const by = (color) => this.moves.filter(({ ply }) => turnOf(this.#game.steps[ply - 1]) === color);
    const opinion = (color) =>
      by(color).flatMap(({ ply, engine }) => (engine ? [[x(ply), whiteShare(engine.score)]] : []));
    const dot = ({ ply, score }) => Array(2).fill([x(ply), whiteShare(score)]);
    const marked = (kind) => this.moves.filter((move) => move.judgement === kind).map(dot);
    const paths = [
      ["black", [[0, 1], ...line, [end, 1]]],
      ["white", [[0, 0], ...line, [end, 0]]],
      ["grid", across(0.5)],
      ["time", ...this.moves.map(({ ply, seconds }) => [[x(ply), 0], [x(ply), seconds / longest / 5]])],
      ...COLORS.map((color) => [`own of-${color}`, opinion(color)]),
      ["curve", [[x(this.#at), 0], [x(this.#at), 1]]],
      ...Object.keys(JUDGEMENTS).map((kind) => [`mark ${kind}`, ...marked(kind)]),
    ];
    const drawn = paths.filter(([, points]) => points?.length);
    byId("evaluation").replaceChildren(drawing("White’s chances, move by move", drawn));
  }
}

function advice({ san, judgement, best, line, seconds, engine }) {
  const own = engine && `its engine said ${shortVerdict(engine.score)} at depth ${engine.depth}`;
  return [
    judgement && make(`b.${judgement}`, {}, `${san} is ${judgement === "inaccuracy" ? "an" : "a"} ${judgement}. `),
    judgement ? `Better: ${line.slice(0, 6).join(" ")}` : best === san && `${san} is best.`,
    make("small", {}, `${seconds.toFixed(1)} s`, own && `; ${own}, ${engine.nodes.toLocaleString()} nodes`),
  ];
}

function table(review) {
  const row = (tag, first, ...rest) =>
    make("tr", {}, make(tag, {}, first), ...rest.map((text) => make(`${tag}.number`, {}, `${text}`)));
  const figures = (part) => (part.moves ? `${Math.round(part.accuracy)}% (${part.averageLoss})` : "–");
  const phases = Object.keys(review.white.phases);
  return [
    row("th", "", "Accuracy (average loss)", ...phases.map(capital), ...Object.values(JUDGEMENTS)),
    ...COLORS.map((color) => review[color]).map((side) =>
      row(
        "td",
        side.name,
        figures(side),
        ...phases.map((phase) => figures(side.phases[phase])),
        ...Object.keys(JUDGEMENTS).map((kind) => side[kind]),
      ),
    ),
  ];
}
