// Follows a tournament to its end.

import { countDown } from "../clocks.js";
import { all, byId, calm } from "../dom.js";
import { followParts, ownLobby, refreshParts } from "../live_parts.js";
import { showMinis } from "../minis.js";
import { connect, stayConnected } from "../site.js";
import { keepAwake } from "../wake_lock.js";

function startCountdowns() {
  for (const clock of all("[data-ms]:empty")) countDown(clock, Number(clock.dataset.ms));
}

/** Each row of the standings slides to its new place. */
async function refresh() {
  const tops = new Map(all("tr[data-handle]").map((row) => [row.dataset.handle, row.offsetTop]));
  const fetched = await refreshParts();
  for (const row of calm ? [] : all("tr[data-handle]")) {
    const moved = (tops.get(row.dataset.handle) ?? row.offsetTop) - row.offsetTop;
    if (moved) row.animate({ translate: [`0 ${moved}px`, "0 0"] }, { duration: 500, easing: "ease" });
  }
  startCountdowns();
  return fetched;
}

startCountdowns();
if ("running" in byId("head").dataset) {
  const socket = connect(ownLobby());
  socket.on("lobby", (lobby) => showMinis(byId("boards"), lobby));
  followParts(socket, { restMsEach: 10, refresh });
  keepAwake(Boolean(document.querySelector(".projector, [data-entered]")));
} else {
  stayConnected();
}
