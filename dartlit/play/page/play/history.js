// The tab of past games, and of each player's statistics.

import { get, succeeds } from "../shared/api.js";
import { openDialog } from "../shared/dialogs.js";
import { button, h, redraw } from "../shared/dom.js";
import { rulesOf } from "./scoreboard.js";
import { command, state } from "./state.js";
import { dateOf, statisticsCard } from "./statistics.js";
import { visitList } from "./visits.js";

const GAMES_AT_ONCE = 100;

export function historyTab() {
  const element = h("div", {}, h("p", { class: "empty" }, "Fetching the games…"));
  let [fetchedFor, mostGames] = [null, GAMES_AT_ONCE];
  const showMore = () => ((mostGames *= 2), draw());
  async function draw() {
    const key = JSON.stringify([state.game, mostGames]);
    if (key === fetchedFor) return;
    fetchedFor = key;
    const fetched = get(`history/${mostGames}`).then((past) => redraw(element, past, () => historyView(past, showMore)));
    if (!(await succeeds(fetched))) fetchedFor = null;
  }
  return { element, draw };
}

function historyView({ games, has_more, players }, showMore) {
  if (!games.length) return h("p", { class: "card empty" }, "No dart has been thrown yet. Games, averages and hits will show here.");
  const head = h("div", { class: "row apart" }, h("h2", {}, "Games"), h("a", { class: "button", href: "/darts.csv" }, "Export CSV"));
  const list = h("section", { class: "card" }, head, games.map(gameButton), has_more && button("Older games", showMore));
  return h("div", { class: "columns" }, list, h("div", { class: "tiles" }, players.map(statisticsCard)));
}

function gameButton({ id, title, started, players, winner, is_unfinished }) {
  const names = players.map((name, index) => [index > 0 && ", ", h("bdi", { class: index === winner && "good" }, name)]);
  const lines = [h("span", { class: "clipped" }, `${title} · `, names), h("small", { class: "quiet" }, dateOf(started), is_unfinished && " · unfinished")];
  return button(lines, () => succeeds(get(`games/${id}`).then(openGame)), { class: "past" });
}

function openGame(game) {
  async function resume() {
    // It takes the place of the dialog's entry in the browser's history, which closes the dialog.
    if (game.id === state.game?.id || (await command("resume", { game: game.id }))) location.replace("#game");
  }
  const buttons = h("div", { class: "row" }, button(game.winner === null ? "Resume" : "Reopen", resume, { class: "main" }), button("Close", () => dialog.close()));
  const visits = game.visits.filter((visit, index) => visit.darts.length || index < game.visits.length - 1);
  const statistics = h("div", { class: "tiles" }, game.statistics.map(statisticsCard));
  const dialog = openDialog("A past game", h("div", { class: "row apart" }, h("h2", {}, rulesOf(game)), buttons), statistics, visitList(game, visits));
  dialog.classList.add("wide");
}
