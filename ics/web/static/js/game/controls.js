// The buttons under a board, each with its key.

import { byId } from "../dom.js";

/** @param {Record<string, [key: string, act: () => unknown]>} controls By the id of each button. */
export function bindControls(controls) {
  for (const [name, [, act]] of Object.entries(controls)) byId(name).onclick = () => void act();
  addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = Object.values(controls).find(([key]) => key.toLowerCase() === event.key.toLowerCase());
    if (!control) return;
    event.preventDefault();
    control[1]();
  });
}
