// Asks before what is hard to undo, and applies a filter as soon as it is chosen.

import { stayConnected } from "../site.js";

stayConnected();

addEventListener("submit", (event) => {
  const warning = event.target.dataset.confirm;
  if (warning && !confirm(`${warning} Go ahead?`)) event.preventDefault();
});

addEventListener("change", ({ target }) => {
  if (target.matches("[data-at-once] :is(select, [type=checkbox])")) target.form.submit();
});
