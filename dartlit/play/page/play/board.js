// The drawn board.

import { svg } from "../shared/dom.js";
import { SECTOR_DEGREES, SECTORS, polar } from "../shared/geometry.js";

const EDGE_MM = 222;

function bed(inner, outer, index, kind) {
  const [from, to] = [-0.5, 0.5].map((side) => (index + side) * SECTOR_DEGREES);
  const arcs = `M${polar(outer, from)}A${outer} ${outer} 0 0 1 ${polar(outer, to)}L${polar(inner, to)}A${inner} ${inner} 0 0 0 ${polar(inner, from)}Z`;
  return svg("path", { d: arcs, class: kind });
}

export function drawBoard(radii, name, ...marks) {
  const sectors = SECTORS.map((number, index) => {
    const kinds = index % 2 ? ["pale", "green"] : ["dark", "red"];
    const [x, y] = polar((radii.at(-1) + EDGE_MM) / 2, index * SECTOR_DEGREES);
    return [[1, 2, 3, 4].map((ring) => bed(radii[ring], radii[ring + 1], index, kinds[(ring + 1) % 2])), svg("text", { x, y }, number)];
  });
  const bulls = [svg("circle", { r: radii[1], class: "green" }), svg("circle", { r: radii[0], class: "red" })];
  const face = svg("g", { class: "face" }, svg("circle", { r: EDGE_MM, class: "surround" }), sectors, bulls);
  const viewBox = [-1, -1, 2, 2].map((sides) => sides * (EDGE_MM + 4)).join(" ");
  return svg("svg", { class: "board", viewBox, role: "img", "aria-label": name }, face, marks);
}

/** A dart beyond the board is shown on its edge. */
export function onBoard(place) {
  const scale = Math.min(1, (EDGE_MM - 8) / Math.hypot(...place));
  return place.map((value) => value * scale);
}
