// Live games as small boards, on the home page and the page of games.

import { showClock } from "../clocks.js";
import { byId, counted, make } from "../dom.js";
import { ground, squaresOf } from "../ground.js";
import { showPool } from "../pool.js";
import { connect } from "../site.js";

const grid = byId("boards");
const minis = new Map();

class Mini {
  constructor(game) {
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

connect({ lobby: grid.dataset.lobby }).on("lobby", (lobby) => {
  for (const [id, mini] of minis) {
    if (lobby.games.some((game) => game.gameID === id)) continue;
    mini.remove();
    minis.delete(id);
  }
  lobby.games.forEach((game, place) => {
    if (!minis.has(game.gameID)) minis.set(game.gameID, new Mini(game));
    const mini = minis.get(game.gameID);
    if (grid.children[place] !== mini.element) grid.children[place].before(mini.element);
    mini.show(game, lobby.now);
  });
  byId("no-games").hidden = lobby.games.length > 0;
  byId("counts").textContent = `${counted(lobby.playing, "game")} · ${lobby.online} online`;
  if (lobby.pool) showPool(lobby);
});
