// Shows the fields of the chosen system, and sends the start with its time zone.

import { all, byId, reveal } from "../dom.js";
import { stayConnected } from "../site.js";

const [form, start] = [byId("new", HTMLFormElement), byId("start", HTMLInputElement)];
const [system, open, startsAt] = ["system", "open", "startsAt"].map((name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name)));

function update() {
  for (const part of all("[data-systems]", form)) reveal(part, part.dataset.systems?.split(" ").includes(system.value));
  reveal(byId("limits"), open.checked);
  startsAt.value = start.value && new Date(start.value).toISOString();
}

const suggested = form.querySelector("[role=alert]") ? "" : Date.now() + 15 * 60_000;
if (startsAt.value || suggested) {
  const when = new Date(startsAt.value || suggested);
  start.value = new Date(when.getTime() - when.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
form.addEventListener("input", update);
update();
stayConnected();
