// The players' scores, large enough for the other side of a room.

import { classes, count, h } from "../shared/dom.js";

const MARKS = ["", "/", "✕", "⊗"];

export const averageOf = (average, kind) => average?.toFixed(kind === "cricket" ? 2 : 1) ?? "–";

export function rulesOf({ title, rules }) {
  const out = rules.kind === "x01" && (rules.double_out ? "double out" : "straight out");
  return [title, out, rules.kind !== "practice" && rules.legs > 1 && `first to ${rules.legs} legs`].filter(Boolean).join(" · ");
}

function figures({ average, legs }, rules) {
  const name = rules.kind === "cricket" ? "marks" : "avg";
  return h("div", { class: "figures" }, h("span", {}, `${name} ${averageOf(average, rules.kind)}`), rules.legs > 1 && h("span", {}, count(legs, "leg")));
}

export function scoreboard({ players, rules, visits, winner }) {
  const active = winner ?? visits.at(-1).player;
  const cards = players.map((player, index) => {
    const marks = player.marks.map(([number, marks]) => {
      const name = number === 25 ? "Bull" : number;
      const isDead = players.every((own) => new Map(own.marks).get(number) === 3);
      return h("div", { class: classes({ mark: true, dead: isDead }), "aria-label": `${name}: ${count(marks, "mark")}` }, h("small", {}, name), h("b", {}, MARKS[marks]));
    });
    return h(
      "section",
      { class: classes({ player: true, active: index === active }) },
      h("h2", { class: "clipped", dir: "auto" }, player.name),
      h("div", { class: "score", "data-digits": String(player.score).length }, h("span", {}, player.score)),
      marks.length > 0 && h("div", { class: "marks" }, marks),
      figures(player, rules),
    );
  });
  return h("div", { class: `players ${rules.kind}`, "data-count": players.length }, cards);
}
