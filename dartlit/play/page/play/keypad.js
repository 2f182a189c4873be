// A button for every segment.

import { button, h } from "../shared/dom.js";
import { SECTORS, nameOf } from "../shared/geometry.js";

const RINGS = [["single", "", "0"], ["double", "D", "B"], ["treble", "T", "DB"]];

export function keypad(choose) {
  const rings = RINGS.map(([ring, letter, last]) => {
    const segments = [...SECTORS.map((_, index) => `${letter}${index + 1}`), last];
    return h("div", { class: ring }, segments.map((segment) => button(nameOf(segment), () => choose(segment))));
  });
  return h("div", { class: "keypad" }, rings);
}
