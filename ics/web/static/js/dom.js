// Builds elements. A string always becomes a text node, so users' text stays text.

/**
 * An element that the page is known to have.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`The page has no such #${id}`);
  return /** @type {T} */ (element);
}

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
export const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

/** @type {(children: Child[]) => (Node | string)[]} */
const present = (children) => children.flatMap((child) => child || []);

/**
 * `make("a.name", {href}, "Ann")`. Children that are empty, false or null are left out.
 * @template {string} S
 * @param {S} selector
 * @param {Partial<ElementOf<S>>} [properties]
 * @param {Child[]} children
 */
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...present(children));
  return /** @type {ElementOf<S>} */ (Object.assign(element, properties));
}

/** @type {(label: Child, onclick: () => unknown, kind?: string) => HTMLButtonElement} */
export function button(label, onclick, kind = "") {
  const made = make("button", { type: "button", className: kind }, label);
  made.onclick = () => void onclick();
  return made;
}

/** @type {(href: string, label: string, kind?: string) => HTMLAnchorElement} */
export const linkButton = (href, label, kind = "") => make("a", { href, className: `button ${kind}` }, label);

const shown = new WeakMap();

/**
 * Rebuilds the children only if `data` has changed, so that focus and clicks are not lost.
 * @type {(element: Element, data: unknown, build: () => Child[]) => void}
 */
export function fill(element, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  element.replaceChildren(...present(build()));
}

/**
 * Only if it differs, or a screen reader would say it again.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Calls back with the text of a one-line form, and clears it.
 * @type {(id: string, use: (text: string) => void) => HTMLInputElement}
 */
export function onEntry(id, use) {
  const form = byId(id, HTMLFormElement);
  const input = /** @type {HTMLInputElement} */ (form.elements[0]);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = input.value.trim();
    input.value = "";
    if (text) use(text);
  });
  return input;
}

/**
 * The same for talk. A line that is refused comes back, so that it need not be typed again.
 * @type {(id: string, socket: Socket, say: (text: string) => void) => void}
 */
export function onTalk(id, socket, say) {
  let unheard = "";
  const input = onEntry(id, (text) => say((unheard = text)));
  socket.on("speech", () => (unheard = ""));
  socket.on("refusal", () => ((input.value ||= unheard), (unheard = "")));
}

/**
 * The fields of a part that is hidden are not sent.
 * @type {(fieldset: HTMLElement, wanted: boolean | undefined) => unknown}
 */
export const reveal = (fieldset, wanted) => Object.assign(fieldset, { hidden: !wanted, disabled: !wanted });

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string} word */
export const capital = (word) => word[0].toUpperCase() + word.slice(1);

/** @param {string} name */
export const playerLink = (name) => make("a.name", { href: `/players/${name}` }, name);

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
