// The tab on which the model is improved, and its pictures are managed.

import { button, count, h, redraw } from "../shared/dom.js";
import { dateOf } from "./statistics.js";
import { command, state } from "./state.js";

const titleOf = (name) => ({ starter: "The starter", given: "The model of --model" })[name] ?? `Model ${name}`;

export function modelTab() {
  const [improving, models, pictures] = [0, 1, 2].map(() => h("section", { class: "card" }));
  const [tally, bar] = [h("p"), h("progress", { "aria-label": "Training" })];
  const used = h("p", { class: "quiet" });
  function draw() {
    const learning = state.learning;
    tally.textContent = `${count(learning.labelled, "labelled picture")}, ${learning.corrected} of them corrected by a player.`;
    if (state.setup.is_demo) tally.append(" The demo's pictures are not kept.");
    used.textContent = `${count(learning.pictures, "picture")} kept, in ${learning.megabytes} MB.`;
    bar.value = learning.training?.progress ?? 0;
    redraw(improving, [learning.training?.stage, learning.why_not, learning.error], () => improveCard(learning, tally, bar));
    redraw(models, [learning.models, learning.in_use], () => [h("h2", {}, "Models"), learning.models.toReversed().map((model) => modelRow(model, learning.in_use))]);
    redraw(pictures, [learning.keep_pictures, learning.most_megabytes, !learning.pictures], () => picturesCard(learning, used));
  }
  return { element: h("div", { class: "columns wide-first" }, h("div", { class: "stack" }, improving, models), pictures), draw };
}

function improveCard({ training, why_not, error }, tally, bar) {
  const running = training && [bar, h("div", { class: "row apart" }, `${training.stage}… You can play on.`, button("Cancel", () => command("cancel")))];
  const start = button("Improve the model", () => command("improve"), { class: "main", disabled: Boolean(why_not) });
  return [
    h("h2", {}, "Teach it your board"),
    tally,
    h("p", { class: "quiet" }, "It trains on most of your visits, and is judged on the rest. It takes the old model's place only if it is no worse. This takes some ten minutes."),
    running || [why_not && h("p", { class: "note" }, why_not), error && h("p", { class: "note" }, `Training failed: ${error}`), h("div", { class: "row" }, start)],
  ];
}

function modelRow({ name, trial }, inUse) {
  const use = name === inUse ? h("b", { class: "good" }, "In use") : button("Use this one", () => command("model", { name }), { "aria-label": `Use ${titleOf(name)}` });
  return h("div", { class: "model stack" }, h("div", { class: "row apart" }, h("h3", {}, titleOf(name)), use), trial && comparison(trial));
}

function comparison({ name, made, against, trained_on, validated_on, old_pcs, new_pcs }) {
  const line = (model, pcs) => h("div", { class: "versus" }, h("span", { class: "clipped" }, titleOf(model)), h("progress", { max: 100, value: pcs }), h("b", {}, `${pcs.toFixed(0)}%`));
  const facts = `The share of ${count(validated_on, "picture")} scored right. Trained on ${trained_on} others, ${dateOf(made)}.`;
  return [line(against, old_pcs), line(name, new_pcs), h("p", { class: "quiet" }, facts, new_pcs < old_pcs && " It was worse, so it was not switched to.")];
}

function picturesCard({ keep_pictures, most_megabytes, pictures }, used) {
  async function onchange() {
    if (!limit.reportValidity()) return;
    if (await command("keep", { keep_pictures: keep.checked, most_megabytes: limit.valueAsNumber })) return;
    [keep.checked, limit.value] = [keep_pictures, most_megabytes];
  }
  const keep = h("input", { type: "checkbox", checked: keep_pictures, onchange });
  const limit = h("input", { type: "number", min: 1, max: 100000, required: true, value: most_megabytes, onchange });
  return [
    h("h2", {}, "Pictures"),
    h("p", { class: "quiet" }, "They show the board alone, and stay on this machine. At the limit, the oldest uncorrected ones are deleted. Corrected ones never are."),
    h("label", { class: "row" }, keep, "Keep pictures to learn from"),
    h("label", { class: "row" }, "Limit in MB", limit),
    used,
    h("div", { class: "row" }, button("Delete all pictures", () => command("delete-pictures"), { class: "danger", disabled: !pictures })),
  ];
}
