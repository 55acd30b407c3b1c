// For a game that is over: the evaluation graph, and the FEN.

import { across, drawing } from "../chart.js";
import { byId } from "../dom.js";
import { signed } from "./seats.js";

const POLL_MS = 700;
const RETRY_MS = 5000;
const RESULTS = { "1-0": 1, "0-1": 0, "1/2-1/2": 0.5 };

export class Review {
  #scores = [];
  #complete = false;
  #game;
  #at = 0;

  constructor(goTo) {
    byId("evaluation").onclick = ({ clientX, currentTarget }) => {
      const { left, width } = currentTarget.getBoundingClientRect();
      goTo(Math.round(((clientX - left) / width) * this.#game.halfMoves));
    };
    byId("fen").onfocus = ({ target }) => target.select();
  }

  show(game, at) {
    const over = !["inGame", "adjourned", "interrupted"].includes(game.status);
    byId("review").hidden = !over;
    if (!over) return;
    if (!this.#game) this.#fetchScores(game.gameID);
    [this.#game, this.#at] = [game, at];
    byId("fen").value = game.steps[at].fen;
    this.#draw();
  }

  async #fetchScores(id) {
    const response = await fetch(`/api/games/${id}/evaluation`).catch(() => null);
    if (response?.ok) {
      ({ scores: this.#scores, complete: this.#complete } = await response.json());
      // The engine does not play every variant.
      byId("evaluation").style.display = this.#complete && !this.#scores.length ? "none" : "";
      this.#draw();
    }
    if (!this.#complete) setTimeout(() => this.#fetchScores(id), response?.ok ? POLL_MS : RETRY_MS);
  }

  #draw() {
    const x = (ply) => ply / Math.max(1, this.#game.halfMoves);
    const line = this.#scores.flatMap((score, ply) => (score ? [[x(ply), whiteShare(score)]] : []));
    const end = line.at(-1)?.[0] ?? 0;
    byId("evaluation").replaceChildren(
      drawing("White’s chances, move by move", [
        ["black", [[0, 1], ...line, [end, 1]]],
        ["white", [[0, 0], ...line, [end, 0]]],
        ["grid", across(0.5)],
        ["curve", [[x(this.#at), 0], [x(this.#at), 1]]],
      ]),
    );
    const score = this.#scores[this.#at];
    byId("verdict").textContent = score ? verdict(score) : this.#complete ? "" : "Thinking…";
  }
}

/** From 0 to 1, so that a pawn shows in a level game and hardly matters in a won one. */
function whiteShare({ cp, mate, result }) {
  if (result) return RESULTS[result];
  return mate ? Number(mate > 0) : 1 / (1 + Math.exp(-cp / 300));
}

function verdict({ cp, mate, result }) {
  if (result) return resultText(result);
  return mate ? `${mate > 0 ? "White" : "Black"} wins in ${Math.abs(mate)}` : signed(cp / 100, 2);
}

export const resultText = (result) => result.replaceAll("1/2", "½").replace("-", "–");
