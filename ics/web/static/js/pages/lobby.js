// The home page and the page of games.

import { byId, counted } from "../dom.js";
import { showMinis } from "../minis.js";
import { showPool } from "../pool.js";
import { connect } from "../site.js";

const grid = byId("boards");

connect({ lobby: grid.dataset.lobby }).on("lobby", (lobby) => {
  showMinis(grid, lobby);
  byId("no-games").hidden = lobby.games.length > 0;
  byId("counts").textContent = `${counted(lobby.playing, "game")} · ${lobby.online} online`;
  if (lobby.pool) showPool(lobby);
});
