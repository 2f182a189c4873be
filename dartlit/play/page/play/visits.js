// A game's visits, the latest first.

import { button, classes, h } from "../shared/dom.js";
import { nameOf } from "../shared/geometry.js";

export const dartName = (dart) => (dart.bounced ? "Out" : nameOf(dart.segment));

export const dartClasses = (visit, position) =>
  classes({ dart: true, doubtful: visit.darts[position].doubtful, uncounted: position >= visit.counted });

/** With `edit(visit, dart)`, darts can be tapped, and missed ones added. */
export function visitList(game, visits, edit) {
  const rows = visits.toReversed().map((visit) => {
    const darts = visit.darts.map((dart, position) => {
      const attributes = { class: dartClasses(visit, position) };
      return edit ? button(dartName(dart), () => edit(visit, dart), attributes) : h("span", attributes, dartName(dart));
    });
    const add = edit && darts.length < 3 && button("+", () => edit(visit, null), { "aria-label": "Add a dart to this visit" });
    const outcome = visit.bust ? h("b", { class: "bad" }, "Bust") : h("b", { class: visit.won && "good" }, visit.points);
    const name = h("span", { class: "clipped", dir: "auto" }, game.players[visit.player].name);
    return h("li", {}, name, h("span", { class: "darts" }, darts, add), outcome, h("span", { class: "quiet" }, visit.won ? "Leg" : visit.score));
  });
  return h("ol", { class: "visits" }, rows);
}
