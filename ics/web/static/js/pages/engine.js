// Follows a hosted engine, and takes a file that is dropped anywhere on the page.

import { all, byId, sleep } from "../dom.js";
import { refreshParts } from "../live_parts.js";
import { stayConnected } from "../site.js";

const SOON_MS = 2000;
const LATER_MS = 5000;

async function follow() {
  await sleep("soon" in byId("live").dataset ? SOON_MS : LATER_MS);
  if (!document.hidden) await refreshParts(byId("live").dataset.from);
  follow();
}

stayConnected();
if (all("#live").length) follow();

for (const upload of all("#upload")) {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer?.files.length) byId("file", HTMLInputElement).files = event.dataTransfer.files;
    upload.querySelector("button")?.focus();
  });
}
