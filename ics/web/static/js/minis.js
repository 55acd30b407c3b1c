// Live games as small boards.

import { showClock } from "./clocks.js";
import { make } from "./dom.js";
import { ground, squaresOf } from "./ground.js";

const minis = new Map();

class Mini {
  constructor(grid, game) {
    this.seats = { white: make("div.seat"), black: make("div.seat") };
    const board = make("div.board");
    this.element = make(
      "a.card.mini",
      { href: `/games/${game.gameID}` },
      this.seats.black,
      board,
      this.seats.white,
      make("small", {}, game.caption),
    );
    grid.append(this.element);
    this.ground = ground(board, { fen: game.fen, viewOnly: true, coordinates: false });
  }

  show(game, now) {
    const state = JSON.stringify(game);
    if (state === this.shown) return;
    this.shown = state;
    this.ground.set({ fen: game.fen, lastMove: squaresOf(game.uci) });
    for (const [color, seat] of Object.entries(this.seats)) {
      const [{ name, rating }, clock] = [game[color], make("span.clock")];
      const who = [make("span.name", {}, name), rating && make("small", {}, ` ${rating}`)];
      seat.replaceChildren(make("span.who", {}, ...who), clock);
      showClock(clock, game.clocks, color, now);
    }
  }

  remove() {
    this.ground.destroy();
    this.element.remove();
  }
}

/** `games` and `now` are as a lobby message has them. */
export function showMinis(grid, { games, now }) {
  for (const [id, mini] of minis) {
    if (games.some((game) => game.gameID === id)) continue;
    mini.remove();
    minis.delete(id);
  }
  games.forEach((game, place) => {
    if (!minis.has(game.gameID)) minis.set(game.gameID, new Mini(grid, game));
    const mini = minis.get(game.gameID);
    if (grid.children[place] !== mini.element) grid.children[place].before(mini.element);
    mini.show(game, now);
  });
}
