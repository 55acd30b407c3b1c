// Kibitzes, and the server's remarks on the game.

import { byId, make } from "../dom.js";

const MOST_KEPT = 200;
const VERBS = { kibitz: "", whisper: "whispers ", say: "says " };
const list = byId("remarks");

/** Calls back with the text of a one-line form, and clears it. */
export function onEntry(form, use) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const input = form.elements[0];
    if (input.value.trim()) use(input.value.trim());
    input.value = "";
  });
}

export function listen(socket) {
  socket.on("open", () => list.replaceChildren()); // the latest are sent again
  socket.on("remark", ({ text }) => add(make("li.muted", {}, text)));
  socket.on("speech", ({ voice, name, text }) => {
    if (!(voice in VERBS)) return;
    const speaker = [make("span.name", {}, `${name} `), make("span.muted", {}, VERBS[voice])];
    add(make("li", {}, ...speaker, make("bdi", {}, text)));
  });
  onEntry(byId("kibitz"), (text) => socket.send("kibitz", { text }));
}

export function showTalk(live) {
  byId("kibitz").hidden = !live;
  byId("talk").hidden = !live && !list.children.length;
}

function add(line) {
  byId("talk").hidden = false;
  list.append(line);
  if (list.children.length > MOST_KEPT) list.firstChild.remove();
  list.scrollTop = list.scrollHeight;
}
