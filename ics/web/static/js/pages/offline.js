// Stands in for a page that could not be fetched, until it can be.

import { probe } from "../socket.js";

const RETRY_MS = 2000;
const PATIENCE_MS = 8000;

async function retry() {
  if ((await probe(PATIENCE_MS)) !== "up") setTimeout(retry, RETRY_MS);
  else if (location.pathname !== "/offline") location.reload();
}
setTimeout(retry, RETRY_MS);
