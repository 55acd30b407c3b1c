// Shows the fields of the chosen system, and sends the start with its time zone.

import { byId } from "../dom.js";
import { stayConnected } from "../site.js";

const [form, start] = [byId("new"), byId("start")];
const { system, open, startsAt } = form.elements;

function show(part, wanted) {
  part.hidden = part.disabled = !wanted;
}

function update() {
  for (const part of form.querySelectorAll("[data-systems]")) {
    show(part, part.dataset.systems.split(" ").includes(system.value));
  }
  show(byId("limits"), open.checked);
  startsAt.value = start.value && new Date(start.value).toISOString();
}

const suggested = form.querySelector("[role=alert]") ? "" : Date.now() + 15 * 60_000;
if (startsAt.value || suggested) {
  const when = new Date(startsAt.value || suggested);
  start.value = new Date(when - when.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}
form.addEventListener("input", update);
update();
stayConnected();
