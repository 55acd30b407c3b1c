// Builds elements. A string always becomes a text node, so users' text stays text.

export const byId = (id) => document.getElementById(id);

/** `make("a.name", {href}, "Ann")`. Children that are empty, false or null are left out. */
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (label, onclick, kind = "") =>
  make(`button${kind}`, { type: "button", onclick }, label);

const shown = new WeakMap();

/** Rebuilds the children only if `data` has changed, so that focus and clicks are not lost. */
export function fill(element, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  element.replaceChildren(...build().filter(Boolean));
}

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export const playerLink = (name) => make("a.name", { href: `/players/${name}` }, name);
