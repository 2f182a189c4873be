// The tab of past games, and of each player's figures.

import { get, succeeds } from "../shared/api.js";
import { button, count, h, openDialog, redraw, svg } from "../shared/dom.js";
import { drawBoard, onBoard } from "./board.js";
import { averageOf, rulesOf } from "./scoreboard.js";
import { state } from "./state.js";
import { visitList } from "./visits.js";

const AVERAGES = { x01: "X01 average", practice: "Practice average", cricket: "Cricket marks a visit" };

export const dateOf = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export function historyTab() {
  const element = h("div", {}, h("p", { class: "empty" }, "Fetching the games…"));
  let fetchedFor = null;
  async function draw() {
    const key = JSON.stringify(state.game);
    if (key === fetchedFor) return;
    fetchedFor = key;
    if (!(await succeeds(get("history").then((past) => redraw(element, past, () => historyView(past)))))) fetchedFor = null;
  }
  return { element, draw };
}

function historyView({ games, players }) {
  if (!games.length) return h("p", { class: "card empty" }, "No dart has been thrown yet. Games, averages and hits will show here.");
  const exported = h("a", { class: "button", href: "/darts.csv" }, "Export CSV");
  const list = h("section", { class: "card" }, h("div", { class: "row apart" }, h("h2", {}, "Games"), exported), games.map(gameButton));
  return h("div", { class: "columns" }, list, h("div", { class: "tiles" }, players.map(playerCard)));
}

function gameButton({ id, title, started, players, winner }) {
  const names = players.map((name, index) => [index > 0 && ", ", h("bdi", { class: index === winner && "good" }, name)]);
  const lines = [h("span", { class: "clipped" }, `${title} · `, names), h("small", { class: "quiet" }, dateOf(started))];
  return button(lines, () => succeeds(get(`games/${id}`).then(openGame)), { class: "past" });
}

function openGame(game) {
  const head = h("div", { class: "row apart" }, h("h2", {}, rulesOf(game)), button("Close", () => dialog.close()));
  const averages = game.players.map(({ name, average }) => h("p", { class: "row apart" }, h("bdi", {}, name), `average ${averageOf(average, game.rules.kind)}`));
  const visits = game.visits.filter((visit, index) => visit.darts.length || index < game.visits.length - 1);
  const dialog = openDialog("A past game", head, averages, visitList(game, visits));
}

function playerCard({ name, games, won, darts, averages, hits }) {
  const dots = hits.map(onBoard).map(([cx, cy]) => svg("circle", { cx, cy, r: 4 }));
  const lines = Object.entries(averages).map(([kind, average]) => h("p", { class: "row apart" }, AVERAGES[kind], h("b", {}, averageOf(average, kind))));
  return h(
    "section",
    { class: "card hits" },
    h("h2", { class: "clipped", dir: "auto" }, name),
    h("p", { class: "quiet" }, `${count(games, "game")} · ${won} won · ${count(darts, "dart")}`),
    drawBoard(state.radii, "Where the darts landed", svg("g", { class: "dots" }, dots)),
    lines,
  );
}
