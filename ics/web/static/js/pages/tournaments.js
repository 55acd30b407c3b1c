import { followParts, ownLobby } from "../live_parts.js";
import { connect } from "../site.js";

followParts(connect(ownLobby()), { restMs: 3000 });
