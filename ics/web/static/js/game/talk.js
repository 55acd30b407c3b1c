// Talk at the board, before, during and after the game; and the server's remarks on it.

import { chatLine } from "../chat_line.js";
import { all, byId, make, onTalk } from "../dom.js";

const MOST_KEPT = 200;
const list = byId("remarks");
const whisper = byId("whisper", HTMLInputElement);

/** @type {(socket: Socket, gameID: number) => void} */
export function listen(socket, gameID) {
  socket.on("open", () => list.replaceChildren()); // the latest are sent again
  socket.on("remark", ({ text }) => remark(text));
  socket.on("speech", (speech) => {
    if (!(speech.gameID === gameID || ["kibitz", "whisper"].includes(speech.voice))) return;
    add(chatLine(speech), all("li", list).find((line) => Number(line.dataset.when) > speech.when));
  });
  onTalk("kibitz", socket, (text) => socket.send(whisper.checked && !byId("whispering").hidden ? "whisper" : "kibitz", { text }));
}

/** @param {string} text */
export const remark = (text) => add(make("li.muted", {}, text));

/** @type {(open: boolean, mayWhisper: boolean) => void} */
export function showTalk(open, mayWhisper) {
  byId("kibitz").hidden = !open;
  byId("whispering").hidden = !mayWhisper;
  byId("talk").hidden = !open && !list.children.length;
}

/** @type {(line: HTMLElement, before?: HTMLElement) => void} */
function add(line, before) {
  byId("talk").hidden = false;
  list.insertBefore(line, before ?? null);
  if (list.children.length > MOST_KEPT) list.firstChild?.remove();
  list.scrollTop = list.scrollHeight;
}
