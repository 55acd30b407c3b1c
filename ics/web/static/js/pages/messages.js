// Lists a message as it comes.

import { refreshParts } from "../live_parts.js";
import { connect } from "../site.js";

const socket = connect();
const refresh = () => refreshParts();
let greeted = false;

/** To list a message marks it as read, so a tab that is out of sight waits. */
function list() {
  if (document.hidden) document.addEventListener("visibilitychange", refresh, { once: true });
  else refresh();
}

socket.on("notice", ({ link }) => link === "/messages" && list());
// There is no notice of one that came while the page was loading, or cut off.
socket.on("open", () => (greeted = false));
socket.on("me", ({ unreadMessages }) => {
  if (!greeted && unreadMessages) list();
  greeted = true;
});
