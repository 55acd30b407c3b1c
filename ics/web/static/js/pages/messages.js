// Lists a message as it comes.

import { refreshParts } from "../live_parts.js";
import { connect } from "../site.js";

let listing = Promise.resolve(true);
// One at a time, or an earlier list might replace a later one.
const refresh = () => (listing = listing.then(() => refreshParts()));

/** To list a message marks it as read, so a tab that is out of sight waits. */
function list() {
  if (document.hidden) document.addEventListener("visibilitychange", refresh, { once: true });
  else refresh();
}

connect().on("me", ({ unreadMessages }) => unreadMessages && list());
