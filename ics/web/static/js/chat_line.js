// One line of talk, as the chat page and a game's page show it.

import { make } from "./dom.js";

/** @type {Record<string, string>} */
const VERBS = { whisper: "whispers ", say: "says ", announcement: "announces ", chess_shout: "c-shouts " };

/** @param {Speech} speech */
export function chatLine({ voice, name, text, when }) {
  const speaker = [make("span.name", {}, `${name} `), voice in VERBS && make("span.muted", {}, VERBS[voice])];
  const line = make("li", { className: voice, title: new Date(1000 * when).toLocaleTimeString() }, ...speaker, make("bdi", {}, text));
  line.dataset.when = String(when);
  return line;
}
