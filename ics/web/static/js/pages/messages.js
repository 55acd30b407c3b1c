// Lists a message as it comes.

import { refreshParts } from "../live_parts.js";
import { connect } from "../site.js";

const refresh = () => refreshParts();

connect().on("notice", ({ link }) => {
  if (link !== "/messages") return;
  // To list a message marks it as read, so a tab that is out of sight waits.
  if (document.hidden) document.addEventListener("visibilitychange", refresh, { once: true });
  else refresh();
});
