// A player's statistics, of one game or of all.

import { count, h, svg } from "../shared/dom.js";
import { drawBoard, onBoard } from "./board.js";
import { averageOf } from "./scoreboard.js";
import { state } from "./state.js";

const AVERAGES = { x01: "X01 average", practice: "Practice average", cricket: "Cricket marks a visit", clock: "Clock hits a visit" };

export const dateOf = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

function x01Lines({ first_nine, checkouts, checkout_darts, best_leg, best_finish, tons }) {
  return [
    ["First nine", averageOf(first_nine)],
    ["Checkouts", checkout_darts ? `${checkouts} of ${checkout_darts} (${Math.round((100 * checkouts) / checkout_darts)}%)` : "–"],
    ["Best leg", best_leg ? count(best_leg, "dart") : "–"],
    ["Best finish", best_finish ?? "–"],
    ["100+ · 140+ · 180", [100, 140, 180].map((ton) => tons[ton]).join(" · ")],
  ];
}

export function statisticsCard(player) {
  const { name, games, won, darts, averages, hits } = player;
  const dots = hits.map(onBoard).map(([cx, cy]) => svg("circle", { cx, cy, r: 4 }));
  const lines = Object.entries(averages).map(([kind, average]) => [AVERAGES[kind], averageOf(average, kind)]);
  if ("x01" in averages) lines.push(...x01Lines(player));
  return h(
    "section",
    { class: "card hits" },
    h("h2", { class: "clipped", dir: "auto" }, name),
    h("p", { class: "quiet" }, `${count(games, "game")} · ${won} won · ${count(darts, "dart")}`),
    dots.length > 0 && drawBoard(state.radii, "Where the darts landed", svg("g", { class: "dots" }, dots)),
    h("dl", {}, lines.map(([what, figure]) => [h("dt", {}, what), h("dd", {}, figure)])),
  );
}
