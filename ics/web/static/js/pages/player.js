// The rating graph, with a band of one RD on either side and a mark where each version began.

import { across, drawing } from "../chart.js";
import { all, make } from "../dom.js";
import { followParts, ownLobby, refreshParts } from "../live_parts.js";
import { connect } from "../site.js";

/** @param {HTMLElement} element */
function drawCurve(element) {
  /** @type {[curve: [game: number, rating: number, rd: number][], changes: number[]]} */
  const [curve, changes] = [JSON.parse(element.dataset.curve ?? ""), JSON.parse(element.dataset.changes ?? "")];
  const lowest = Math.min(...curve.map(([, rating, rd]) => rating - rd));
  const highest = Math.max(...curve.map(([, rating, rd]) => rating + rd));
  const step = [25, 50, 100, 200, 500].find((size) => highest - lowest <= 5 * size) ?? 1000;
  const [bottom, top] = [Math.floor(lowest / step) * step, Math.ceil(highest / step) * step];
  const marks = Array.from({ length: (top - bottom) / step + 1 }, (_, n) => bottom + n * step);
  const [[first], [last, latest]] = [curve[0], curve[curve.length - 1]];
  const y = (/** @type {number} */ rating) => (rating - bottom) / (top - bottom);
  const x = (/** @type {number} */ game) => (game - first) / (last - first);
  const line = (/** @type {number} */ spread) => curve.map(([game, rating, rd]) => [x(game), y(rating + spread * rd)]);
  const upright = (/** @type {number} */ game) => [0, 1].map((height) => [x(game - 1), height]);

  element.append(
    drawing(`The rating over ${last} games, ending at ${latest}`, [
      ["grid", ...marks.map((mark) => across(y(mark)))],
      ["band", [...line(1), ...line(-1).reverse()]],
      ["change", ...changes.filter((game) => game > first).map(upright)],
      ["curve", line(0)],
    ]),
    ...marks.map((mark) => {
      const label = make("small.y", {}, String(mark));
      label.style.top = `${100 * (1 - y(mark))}%`;
      return label;
    }),
    ...[first, last].map((game) => make("small.x", {}, `Game ${game}`)),
  );
}

const draw = () => all("#curve:empty").forEach(drawCurve);
draw();
followParts(connect(ownLobby()), { refresh: () => refreshParts().finally(draw) });
