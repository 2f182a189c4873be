// What is said of a whole visit: its total, and who threw it.

import { choose, openDialog } from "../shared/dialogs.js";
import { button, count, h } from "../shared/dom.js";
import { command, state } from "./state.js";

/** `visitOf()` gives the visit as it now stands. */
export function totalForm(visitOf, onDone) {
  const input = h("input", { type: "number", inputmode: "numeric", min: 0, max: 180, required: true, placeholder: "Total", "aria-label": "The visit's total" });
  const enter = h("button", { class: "main" }, "Enter");
  async function submit() {
    const [game, visit, points] = [state.game, visitOf(), input.valueAsNumber];
    const isFinish = game.rules.kind === "x01" && points === visit.score + visit.points;
    const darts = isFinish ? await choose("Finished with how many darts?", [], [1, 2, 3].map((used) => [count(used, "dart"), used])) : 3;
    const body = { game: game.id, visit: visit.index, points, darts, is_new: !onDone };
    if (!darts || !(await command("total", body))) return;
    input.value = "";
    onDone?.();
  }
  function onsubmit(event) {
    event.preventDefault();
    enter.disabled = true;
    submit().finally(() => (enter.disabled = false));
  }
  return h("form", { class: "total-form", onsubmit }, input, enter);
}

/** With `dart`, that alone can be given away too. Gives whether something was changed. */
export function openVisitDialog(visit, dart) {
  const game = state.game;
  const finish = () => dialog.close("changed");
  const give = (player, more) => async () => (await command("give", { game: game.id, visit: visit.index, player, ...more })) && finish();
  const others = game.players.map(({ name }, player) => {
    const gifts = [dart && button(`Give this dart to ${name}`, give(player, { dart: dart.id })), button(`Give the visit to ${name}`, give(player))];
    return player !== visit.player && gifts;
  });
  const total = game.takes_totals && !visit.darts.length && visit.index < game.visits.at(-1).index && totalForm(() => visit, finish);
  const head = h("div", { class: "row apart" }, h("h2", {}, h("bdi", {}, game.players[visit.player].name), "'s visit"), button("Cancel", () => dialog.close()));
  const dialog = openDialog("A visit", head, total, others);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(Boolean(dialog.returnValue))));
}
