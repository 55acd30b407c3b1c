// The report on an engine: its positions, and the choice of a version.

import "./staff.js";
import { all } from "../dom.js";
import { ground, squaresOf, turnOf } from "../ground.js";

const AGAIN_MS = 5000;

for (const element of all("[data-fen]")) {
  const { fen = "", arrows = "" } = element.dataset;
  const autoShapes = arrows.split(" ").map(squaresOf).map(([orig, dest], played) => ({ orig, dest, brush: played ? "red" : "green" }));
  ground(element, { fen, orientation: turnOf({ fen }), viewOnly: true, coordinates: false, drawable: { autoShapes } });
}
if (all("#waiting").length) setTimeout(() => location.reload(), AGAIN_MS);
