// The rating graph, with a band of one RD on either side and a mark where each version began.

import { across, drawing } from "../chart.js";
import { byId, make } from "../dom.js";
import { stayConnected } from "../site.js";

function drawCurve(element, curve, changes) {
  const lowest = Math.min(...curve.map(([, rating, rd]) => rating - rd));
  const highest = Math.max(...curve.map(([, rating, rd]) => rating + rd));
  const step = [25, 50, 100, 200, 500].find((size) => highest - lowest <= 5 * size) ?? 1000;
  const [bottom, top] = [Math.floor(lowest / step) * step, Math.ceil(highest / step) * step];
  const marks = Array.from({ length: (top - bottom) / step + 1 }, (_, n) => bottom + n * step);
  const [[first], [last, latest]] = [curve[0], curve.at(-1)];
  const y = (rating) => (rating - bottom) / (top - bottom);
  const x = (game) => (game - first) / (last - first);
  const line = (spread) => curve.map(([game, rating, rd]) => [x(game), y(rating + spread * rd)]);
  const upright = (game) => [0, 1].map((height) => [x(game - 1), height]);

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

stayConnected();
const chart = byId("curve");
if (chart) drawCurve(chart, JSON.parse(chart.dataset.curve), JSON.parse(chart.dataset.changes));
