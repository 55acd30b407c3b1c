// Follows a hosted engine, and takes a file that is dropped anywhere on the page.

import { byId } from "../dom.js";
import { localTimes, stayConnected } from "../site.js";

const SOON_MS = 2000;
const LATER_MS = 5000;

async function follow(shown) {
  const live = byId("live");
  await new Promise((wake) => setTimeout(wake, "soon" in live.dataset ? SOON_MS : LATER_MS));
  const response = document.hidden ? null : await fetch(live.dataset.from).catch(() => null);
  const page = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page && page.getElementById("live");
  if (fresh && fresh.outerHTML !== shown) {
    shown = fresh.outerHTML;
    live.replaceWith(fresh);
    localTimes();
  }
  follow(shown);
}

stayConnected();
if (byId("live")) follow();

const upload = byId("upload");
if (upload) {
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) upload.elements.file.files = event.dataTransfer.files;
    upload.querySelector("button").focus();
  });
}
