// The home page and the page of games.

import { byId, counted } from "../dom.js";
import { followParts, ownLobby } from "../live_parts.js";
import { showMinis } from "../minis.js";
import { showPool } from "../pool.js";
import { connect } from "../site.js";

const socket = connect(ownLobby());
followParts(socket, { restMs: 3000 });
socket.on("lobby", (lobby) => {
  showMinis(byId("boards"), lobby);
  byId("no-games").hidden = lobby.games.length > 0;
  byId("counts").textContent = `${counted(lobby.playing, "game")} · ${lobby.online} online`;
  if (lobby.pool) showPool(lobby);
});
