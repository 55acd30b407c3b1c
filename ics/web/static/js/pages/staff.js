// Applies a filter as soon as it is chosen.

import { stayConnected } from "../site.js";

stayConnected();

addEventListener("change", ({ target }) => {
  if (target.matches("[data-at-once] :is(select, [type=checkbox])")) target.form.submit();
});
