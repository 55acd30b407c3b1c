// Applies a filter as soon as it is chosen.

import { all } from "../dom.js";
import { stayConnected } from "../site.js";

stayConnected();
for (const choice of all("[data-at-once] :is(select, [type=checkbox])")) choice.onchange = () => choice.closest("form")?.submit();
