// Keeps up to date the parts of a page that the server renders: each has an id, and `data-live`.

import { all, sleep } from "./dom.js";
import { localTimes } from "./frame.js";

/** Resolves to whether the page could be fetched. */
export async function refreshParts(address = location.href) {
  const url = new URL(address, location.href);
  url.searchParams.set("part", "");
  const text = await fetch(url).then((response) => (response.ok ? response.text() : "")).catch(() => "");
  if (!text) return false;
  const page = new DOMParser().parseFromString(text, "text/html");
  localTimes(page);
  for (const fresh of all("[data-live]", page)) {
    const old = document.getElementById(fresh.id);
    if (old && !fresh.isEqualNode(old)) old.replaceWith(fresh);
  }
  return true;
}

/**
 * Refreshes whenever the lobby's version changes. It rests after each time, and for longer the
 * more pages follow the same feed, so that together they cost the server little.
 * @param {Socket} socket
 * @param {{restMs?: number, restMsEach?: number, refresh?: () => Promise<boolean>}} [options]
 */
export function followParts(socket, { restMs = 1500, restMsEach = 100, refresh = refreshParts } = {}) {
  let shown = document.body.dataset.version;
  let [latest, viewers, busy] = [shown, 0, false];

  async function catchUp() {
    if (busy) return;
    busy = true;
    while (shown !== latest && !document.hidden) {
      await sleep(Math.random() * viewers * restMsEach);
      const wanted = latest;
      if (await refresh()) shown = wanted;
      await sleep(restMs + (viewers * restMsEach) / 2);
    }
    busy = false;
  }

  document.addEventListener("visibilitychange", catchUp);
  socket.on("lobby", (lobby) => {
    [latest, viewers] = [lobby.version, lobby.viewers];
    catchUp();
  });
}

/** The query for the feed that the server named for this page. */
export const ownLobby = () => ({ lobby: document.body.dataset.lobby ?? "" });
