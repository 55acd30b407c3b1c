// Follows a tournament to its end, and keeps an entrant in the hall, ready for their games.

import { showClock } from "../clocks.js";
import { byId } from "../dom.js";
import { showMinis } from "../minis.js";
import { connect, localTimes, stayConnected } from "../site.js";

const REST_MS = 1500; // between two fetches of the page
const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
let [shown, latest, fetching] = [undefined, undefined, false];

function countDown() {
  for (const clock of document.querySelectorAll("[data-ms]:empty")) {
    showClock(clock, { running: "left", left: Number(clock.dataset.ms), since: 0 }, "left", 0);
  }
}

const rows = () => [...document.querySelectorAll("tr[data-handle]")];

function replaceWith(page) {
  const tops = new Map(rows().map((row) => [row.dataset.handle, row.offsetTop]));
  for (const fresh of page.querySelectorAll("[data-live]")) {
    const old = byId(fresh.id);
    if (!fresh.isEqualNode(old)) old.replaceWith(fresh);
  }
  document.querySelector(".arena").className = page.querySelector(".arena").className;
  for (const row of calm ? [] : rows()) {
    const moved = tops.get(row.dataset.handle) - row.offsetTop;
    if (moved) row.animate({ translate: [`0 ${moved}px`, "0 0"] }, { duration: 500, easing: "ease" });
  }
  countDown();
  localTimes();
}

async function refresh() {
  if (fetching || shown === latest) return;
  const [wanted, url] = [latest, new URL(location.href)];
  fetching = true;
  url.searchParams.set("part", "");
  const response = await fetch(url).catch(() => null);
  if (response?.ok) {
    replaceWith(new DOMParser().parseFromString(await response.text(), "text/html"));
    shown = wanted;
  }
  setTimeout(() => ((fetching = false), refresh()), REST_MS);
}

countDown();
if ("running" in byId("head").dataset) {
  const socket = connect({ lobby: `tournament-${byId("head").dataset.number}` });
  socket.on("lobby", (lobby) => {
    showMinis(byId("boards"), lobby);
    latest = lobby.version;
    refresh();
  });
  socket.on("me", (me) => {
    const away = !(me.present || me.elsewhere || me.obstacle);
    if (away && "entered" in byId("head").dataset) socket.send("arrive");
  });
} else {
  stayConnected();
}
