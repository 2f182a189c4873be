// Buttons for every segment.

import { button, h } from "../shared/dom.js";
import { SECTORS, nameOf } from "../shared/geometry.js";

const RINGS = { "": "Single", D: "Double", T: "Treble" };

export function keypad(choose) {
  let ring = "";
  const rings = Object.keys(RINGS).map((own) => button(RINGS[own], () => setRing(own)));
  const numbers = SECTORS.map((_, index) => button("", () => choose(`${ring}${index + 1}`)));
  function setRing(chosen) {
    ring = chosen;
    rings.forEach((own) => (own.ariaPressed = own.textContent === RINGS[ring]));
    numbers.forEach((own, index) => (own.textContent = `${ring}${index + 1}`));
  }
  setRing("");
  const others = ["0", "B", "DB"].map((segment) => button(nameOf(segment), () => choose(segment)));
  return h("div", { class: "keypad" }, h("div", { class: "choices" }, rings), h("div", { class: "numbers" }, numbers), h("div", { class: "choices" }, others));
}
