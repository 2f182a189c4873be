// The players' scores, large enough for the other side of a room.

import { classes, count, h } from "../shared/dom.js";
import { scoreOf } from "./visits.js";

const MARKS = ["", "/", "✕", "⊗"];
const UNITS = { cricket: "marks", clock: "hits" };

export const averageOf = (average, kind) => average?.toFixed(kind in UNITS ? 2 : 1) ?? "–";

export function rulesOf({ title, rules: { kind, double_in, out, legs, sets } }) {
  const x01 = kind === "x01" ? [double_in && "double in", `${out} out`] : [];
  const length = sets > 1 ? `first to ${sets} sets of ${count(legs, "leg")}` : legs > 1 && `first to ${legs} legs`;
  return [title, ...x01, length].filter(Boolean).join(" · ");
}

function figures({ average, legs, sets }, rules) {
  const won = [rules.sets > 1 && count(sets, "set"), rules.legs > 1 && count(legs, "leg")];
  const all = [`${UNITS[rules.kind] ?? "avg"} ${averageOf(average, rules.kind)}`, ...won];
  return h("div", { class: "figures" }, all.map((words) => words && h("span", {}, words)));
}

export function scoreboard({ players, rules, visits, winner }) {
  const active = winner ?? visits.at(-1).player;
  const cards = players.map((player, index) => {
    const marks = player.marks.map(([number, marks]) => {
      const name = number === 25 ? "Bull" : number;
      const isDead = players.every((other) => new Map(other.marks).get(number) === 3);
      return h("div", { class: classes({ mark: true, dead: isDead }), "aria-label": `${name}: ${count(marks, "mark")}` }, h("small", {}, name), h("b", {}, MARKS[marks]));
    });
    const score = String(scoreOf({ rules }, player.score));
    return h(
      "section",
      { class: classes({ player: true, active: index === active }) },
      h("h2", { class: "clipped", dir: "auto" }, player.name),
      h("div", { class: "score", "data-digits": score.length }, h("span", {}, score)),
      marks.length > 0 && h("div", { class: "marks" }, marks),
      figures(player, rules),
    );
  });
  return h("div", { class: `players ${rules.kind}`, "data-count": players.length }, cards);
}
