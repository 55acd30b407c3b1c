// The report on an engine: its positions, and the choice of a version.

import { byId } from "../dom.js";
import { ground, squaresOf } from "../ground.js";
import { turnOf } from "../game/board.js";
import { stayConnected } from "../site.js";

const AGAIN_MS = 5000;

stayConnected();
for (const element of document.querySelectorAll("[data-fen]")) {
  const { fen, arrows } = element.dataset;
  const autoShapes = arrows.split(" ").map(squaresOf)
    .map(([orig, dest], played) => ({ orig, dest, brush: played ? "red" : "green" }));
  const orientation = turnOf({ fen });
  ground(element, { fen, orientation, viewOnly: true, coordinates: false, drawable: { autoShapes } });
}
addEventListener("change", ({ target }) => target.form.submit());
if (byId("waiting")) setTimeout(() => location.reload(), AGAIN_MS);
