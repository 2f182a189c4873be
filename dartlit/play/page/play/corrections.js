// A plot of the corrections per hundred darts, with each switch of model.

import { get } from "../shared/api.js";
import { count, h, redraw, svg } from "../shared/dom.js";
import { titleOf } from "./model_list.js";
import { state } from "./state.js";
import { dateOf } from "./statistics.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [480, 190, 32, 470, 22, 166];

export function correctionsCard() {
  const element = h("section", { class: "card" });
  let asked;
  async function draw() {
    const key = JSON.stringify([state.game?.id, state.game?.moves, state.learning.in_use]);
    if (key === asked) return;
    asked = key;
    const found = await get("corrections").catch(() => (asked = null));
    if (found && key === asked) redraw(element, found, () => [h("h2", {}, "Corrections per hundred darts"), plot(found)]);
  }
  return { element, draw };
}

const rateOf = ({ darts, corrections }) => (100 * corrections) / darts;

function plot({ stretches, switches }) {
  if (!stretches.length) return h("p", { class: "quiet" }, "This is drawn once a camera has scored some darts.");
  const darts = stretches.at(-1).first + stretches.at(-1).darts;
  const most = 10 * Math.max(1, ...stretches.map((own) => Math.ceil(rateOf(own) / 10)));
  const x = (dart) => LEFT + ((RIGHT - LEFT) * dart) / darts;
  const y = (rate) => BOTTOM - ((BOTTOM - TOP) * rate) / most;
  const text = (words, left, top, anchor) => svg("text", { x: left, y: top, "text-anchor": anchor }, String(words));
  const rules = [0, most / 2, most].map((rate) => [svg("line", { x1: LEFT, x2: RIGHT, y1: y(rate), y2: y(rate) }), text(rate, LEFT - 6, y(rate) + 4, "end")]);
  const bars = stretches.map((own) => {
    const box = { x: x(own.first) + 0.5, y: y(rateOf(own)) - 1, width: Math.max(1, x(own.darts) - LEFT - 1), height: BOTTOM - y(rateOf(own)) + 1 };
    return svg("rect", box, svg("title", {}, `${count(own.corrections, "correction")} in ${count(own.darts, "dart")}`));
  });
  const marks = switches.map((own, index) => {
    const hasRoom = index === switches.length - 1 || x(switches[index + 1].darts) - x(own.darts) > 70;
    const name = hasRoom && text(titleOf(own.name), Math.min(x(own.darts), RIGHT - 26), TOP - 8, "middle");
    return svg("g", { class: "switch" }, svg("title", {}, `${titleOf(own.name)}, ${dateOf(own.made)}`), svg("line", { x1: x(own.darts), x2: x(own.darts), y1: TOP - 4, y2: BOTTOM }), name);
  });
  const label = `${rateOf(stretches[0]).toFixed(0)} at first, and ${rateOf(stretches.at(-1)).toFixed(0)} lately`;
  const axis = [text("First dart", LEFT, HEIGHT - 6, "start"), text(count(darts, "dart"), RIGHT, HEIGHT - 6, "end")];
  return svg("svg", { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label }, rules, bars, marks, axis);
}
