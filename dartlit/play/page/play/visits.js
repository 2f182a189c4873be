// A game's visits, the latest first.

import { button, classes, count, h } from "../shared/dom.js";
import { nameOf } from "../shared/geometry.js";

export const dartName = (dart) => (dart.bounced ? "Out" : nameOf(dart.segment));

export const dartClasses = (visit, position) =>
  classes({ dart: true, doubtful: visit.darts[position].doubtful, uncounted: position >= visit.counted });

/** What a visit has made, in the unit of its game. */
export function resultOf({ rules }, { points, for_average }) {
  const unit = { cricket: "mark", clock: "hit" }[rules.kind];
  if (!unit) return String(points);
  return for_average ? count(for_average, unit) : `No ${unit}`;
}

/** In Around the Clock it is the number to hit next. */
export const scoreOf = ({ rules }, score) => (rules.kind === "clock" && { 25: "Bull", 0: "✓" }[score]) || score;

/** With `edit.dart(visit, dart)` and `edit.visit(visit)`, each part can be tapped, and missed darts added. */
export function visitList(game, visits, edit) {
  const part = (words, onclick, attributes) => (edit ? button(words, onclick, attributes) : h("span", attributes, words));
  const rows = visits.toReversed().map((visit) => {
    const darts = visit.darts.map((dart, position) => part(dartName(dart), () => edit.dart(visit, dart), { class: dartClasses(visit, position) }));
    const total = visit.total !== null && part(`Total ${visit.total}`, () => edit.visit(visit), { class: "total" });
    const add = edit && !total && darts.length < 3 && button("+", () => edit.dart(visit, null), { "aria-label": "Add a dart to this visit" });
    const outcome = visit.bust ? h("b", { class: "bad" }, "Bust") : h("b", { class: visit.won && "good" }, resultOf(game, visit));
    const name = part(game.players[visit.player].name, () => edit.visit(visit), { class: "thrower clipped", dir: "auto" });
    const left = h("span", { class: "quiet" }, visit.won ? "Leg" : scoreOf(game, visit.score));
    return h("li", { "data-index": visit.index }, name, h("span", { class: "darts" }, darts, total, add), outcome, left);
  });
  return h("ol", { class: `visits ${game.rules.kind}` }, rows);
}
