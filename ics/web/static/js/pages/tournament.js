// Keeps a running tournament's page fresh.

import { byId } from "../dom.js";
import { stayConnected } from "../site.js";

const REFRESH_MS = 10_000;

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("tournament");
    if (!fresh.isEqualNode(byId("tournament"))) byId("tournament").replaceWith(fresh);
  }
  planRefresh();
}

function planRefresh() {
  if ("running" in byId("tournament").dataset) setTimeout(refresh, REFRESH_MS);
}

stayConnected();
planRefresh();
