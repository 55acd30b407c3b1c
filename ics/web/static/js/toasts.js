// Short news that shows for a few seconds.

import { byId, make } from "./dom.js";

const TOAST_MS = 6000;
const MOST_TOASTS = 3;

/** @param {Child[]} parts */
export function toast(...parts) {
  const [toasts, line] = [byId("toasts"), make("p", {}, ...parts)];
  toasts.append(line);
  if (toasts.children.length > MOST_TOASTS) toasts.firstChild?.remove();
  setTimeout(() => line.remove(), TOAST_MS);
}

/** @type {(refusal: Refusal) => Child[]} */
export const refusalInWords = ({ text, remedy, link }) => [
  text,
  remedy && " ",
  remedy && link ? make("a", { href: link }, remedy) : remedy,
];
