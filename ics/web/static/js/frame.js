// What every page does without a socket: local times, the menu, the theme and the care of forms.

import { all, byId } from "./dom.js";
import { remember } from "./storage.js";

const RESUBMIT_MS = 5000;
let submittedAt = -Infinity;

/** Whether a form is on its way, so that the page is about to be replaced. */
export const isSubmitting = () => performance.now() - submittedAt < RESUBMIT_MS;

/** @param {ParentNode} within */
export function localTimes(within) {
  for (const time of within.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}
localTimes(document);

addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.method !== "post") return;
  const warning = form.dataset.confirm;
  if (isSubmitting() || (warning && !confirm(`${warning} Go ahead?`))) event.preventDefault();
  else submittedAt = performance.now();
});
// A refused form comes as the answer to a POST, which Back and Reload would have to send again.
const refused = document.querySelector("main [role=alert]:not([hidden])");
if (refused && all("form[method=post]").some((form) => form.getAttribute("action")?.split("?")[0] === location.pathname)) {
  history.replaceState(null, "", location.href);
}
addEventListener("pageshow", () => (submittedAt = -Infinity));

// The first click of two may have put another button under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !(event.target instanceof Element && event.target.closest("[data-once]"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

byId("menu").onclick = () => (byId("menu").ariaExpanded = String(all(".masthead")[0].classList.toggle("open")));

/** @type {(kind: "theme" | "board", value: string) => void} */
export function setLook(kind, value) {
  remember(kind, (document.documentElement.dataset[kind] = value));
}

byId("theme").onclick = () => {
  const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setLook("theme", (document.documentElement.dataset.theme || usual) === "dark" ? "light" : "dark");
};

// A browser allows one only over HTTPS, or from its own machine.
navigator.serviceWorker
  ?.register(new URL("service_worker.js", import.meta.url), { scope: "/", updateViaCache: "all" })
  .catch(() => {});
