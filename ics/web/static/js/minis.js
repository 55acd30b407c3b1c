// Live games as small boards. One that ends shows its result for a while.

import { showClock } from "./clocks.js";
import { make } from "./dom.js";
import { COLORS, ground, squaresOf } from "./ground.js";
import { resultText } from "./scores.js";

/** @type {Map<number, Mini>} */
const minis = new Map();

class Mini {
  #seats = { white: make("div.seat"), black: make("div.seat") };
  #caption = make("small");
  #end = make("b.outcome", { hidden: true });
  #shown = "";
  #ground;

  /** @param {HTMLElement} grid @param {MiniGame} game */
  constructor(grid, game) {
    const board = make("div.board");
    const parts = [this.#seats.black, make("div.board-frame", {}, board, this.#end), this.#seats.white, this.#caption];
    this.element = grid.appendChild(make("a.card.mini", { href: `/games/${game.gameID}` }, ...parts));
    this.#ground = ground(board, { fen: game.fen, viewOnly: true, coordinates: false });
  }

  /** @param {MiniGame} game @param {Lobby} lobby */
  show(game, lobby) {
    const state = JSON.stringify(game);
    if (state === this.#shown) return;
    this.#shown = state;
    this.#ground.set({ fen: game.fen, lastMove: squaresOf(game.uci) });
    this.#caption.textContent = game.end?.reason ?? game.caption;
    this.#end.hidden = !game.end;
    this.#end.textContent = game.end && game.end.result !== "*" ? resultText(game.end.result) : "No result";
    for (const color of COLORS) {
      const [{ name, rating }, clock] = [game[color], make("span.clock")];
      const who = make("span.who", {}, make("span.name", {}, name), rating && make("small", {}, ` ${rating}`));
      this.#seats[color].replaceChildren(who, clock);
      showClock(clock, game.clocks, color, lobby);
    }
  }

  remove() {
    this.#ground.destroy();
    this.element.remove();
  }
}

/** @type {(grid: HTMLElement, lobby: Lobby) => void} */
export function showMinis(grid, lobby) {
  for (const [id, mini] of minis) {
    if (lobby.games.some((game) => game.gameID === id)) continue;
    mini.remove();
    minis.delete(id);
  }
  lobby.games.forEach((game, place) => {
    const mini = minis.get(game.gameID) ?? new Mini(grid, game);
    minis.set(game.gameID, mini);
    if (grid.children[place] !== mini.element) grid.children[place].before(mini.element);
    mini.show(game, lobby);
  });
}
