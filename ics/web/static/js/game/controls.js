// The buttons under a board, each with its key.

import { byId } from "../dom.js";

/** `controls` has [key, act] by the id of each button. */
export function bindControls(controls) {
  for (const [name, [, act]] of Object.entries(controls)) byId(name).onclick = act;
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = Object.values(controls).find(([key]) => key === event.key);
    if (!control) return;
    event.preventDefault();
    control[1]();
  });
}
