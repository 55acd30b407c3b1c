// Draws paths into an SVG that stretches to its element. Points are [x, y], each from 0 to 1.

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {[kind: string, ...lines: number[][][]]} Path A point's y counts upwards. */

/** @type {(label: string, paths: Path[]) => SVGElement} */
export function drawing(label, paths) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 1000 1000");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", label);
  const place = (/** @type {number[]} */ [x, y]) => `${(1000 * x).toFixed(1)} ${(1000 * (1 - y)).toFixed(1)}`;
  for (const [kind, ...lines] of paths) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("class", kind);
    path.setAttribute("d", lines.map((points) => `M${points.map(place).join("L")}`).join(""));
  }
  return svg;
}

/** @param {number} y */
export const across = (y) => [[0, y], [1, y]];
