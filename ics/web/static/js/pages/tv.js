// One game after another, without a reload: the best that is being played, or those of one player.

import { byId } from "../dom.js";
import { Board } from "../game/board.js";
import { showMoves } from "../game/moves.js";
import { showSeats } from "../game/seats.js";
import { isLive, markChange, showStatus, updated } from "../game/updates.js";
import { ownLobby } from "../live_parts.js";
import { connect } from "../site.js";
import { keepAwake } from "../wake_lock.js";

const RESULT_MS = 5000;
const { followed } = byId("game").dataset;
const socket = connect(ownLobby());
const board = new Board(() => {}, () => {});
/** @type {Game | undefined} */
let game;
let [wanted, asked, endedAt, timer] = [0, 0, -Infinity, 0];

function tune() {
  clearTimeout(timer);
  byId("no-games").hidden = Boolean(wanted || game);
  const wait = endedAt + RESULT_MS - performance.now();
  if (wait > 0) timer = setTimeout(tune, wait);
  else if (wanted && wanted !== asked) socket.switchTo({ ...ownLobby(), game: String((asked = wanted)) });
}

socket.on("lobby", ({ gameID }) => {
  wanted = gameID ?? 0;
  tune();
});
socket.on("game", (update) => {
  const before = game?.gameID === update.gameID ? game : undefined;
  game = updated(before, update);
  if (isLive(before) && !isLive(game)) endedAt = performance.now();
  const [at, near] = [game.halfMoves, /** @type {Color} */ (game.black.name === followed && !game.sameDirection ? "black" : "white")];
  byId("game").hidden = false;
  byId("caption").textContent = game.caption;
  byId("open", HTMLAnchorElement).href = `/games/${game.gameID}`;
  board.show(game.steps[at], near, undefined, game);
  showSeats(game, at, near);
  showStatus(game, at);
  showMoves(game.steps, [], at, (ply) => location.assign(`/games/${update.gameID}#${ply}`));
  markChange(before, game, board);
});
byId("full-screen").hidden = !document.fullscreenEnabled;
byId("full-screen").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen());
keepAwake(true);
