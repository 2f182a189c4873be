// The tab on which the model is improved, and its pictures are managed.

import { button, count, h, redraw } from "../shared/dom.js";
import { correctionsCard } from "./corrections.js";
import { elsewhereCard } from "./elsewhere.js";
import { modelList } from "./model_list.js";
import { command, state } from "./state.js";

const STAGES = { starting: "Starting", labelling: "Labelling the pictures", training: "Training", exporting: "Exporting", judging: "Comparing the models" };

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

export function modelTab() {
  const [improving, models, pictures, elsewhere] = [0, 1, 2, 3].map(() => h("section", { class: "card" }));
  const live = { tally: h("p"), bar: h("progress", { "aria-label": "Training" }), stage: h("span"), wait: h("p", { class: "quiet" }) };
  const [used, corrections] = [h("p", { class: "quiet" }), correctionsCard()];
  function draw() {
    const learning = state.learning;
    const { training, throws_to_wait: throws } = learning;
    live.tally.textContent = `${count(learning.labelled, "labelled picture")}, ${learning.corrected} of them corrected by a player.`;
    if (state.setup.is_demo) live.tally.append(" The demo's pictures are not kept.");
    live.bar.value = training?.done ?? 0;
    live.stage.textContent = training ? stageOf(training) : "";
    live.wait.textContent = throws ? `It will start after ${count(throws, "more dart")}.` : "It will start after a minute with no throw.";
    live.wait.hidden = !learning.improves_itself || Boolean(training) || Boolean(!throws && learning.why_not);
    used.textContent = `${count(learning.pictures, "picture")} kept, in ${learning.megabytes} MB.`;
    redraw(improving, [training && training.is_held, learning.why_not, learning.error, learning.improves_itself], () => improveCard(learning, live));
    redraw(models, [learning.models, learning.in_use], () => modelList(learning));
    redraw(pictures, [learning.keep_pictures, learning.most_megabytes, !learning.pictures], () => picturesCard(learning, used));
    redraw(elsewhere, learning.sets, () => elsewhereCard(learning.sets));
    corrections.draw();
  }
  const columns = [[improving, corrections.element, models], [pictures, elsewhere]];
  return { element: h("div", { class: "columns wide-first" }, columns.map((cards) => h("div", { class: "stack" }, cards))), draw };
}

function stageOf({ stage, seconds_gone, seconds_left, is_held }) {
  return `${is_held ? "Waiting while you throw" : STAGES[stage]} · ${clock(seconds_gone)} gone, about ${clock(seconds_left)} left`;
}

function improveCard({ training, why_not, error, improves_itself }, { tally, bar, stage, wait }) {
  const improve = () => command("improve");
  const actions = h("div", { class: "row" }, training?.is_held && button("Go on now", improve), button("Cancel", () => command("cancel")));
  const running = training && [bar, h("div", { class: "row apart" }, stage, actions)];
  const start = button("Improve the model", improve, { class: "main", disabled: Boolean(why_not) });
  const itself = h("input", { type: "checkbox", checked: improves_itself, onchange: () => command("improve-by-itself", { on: itself.checked }) });
  return [
    h("h2", {}, "Teach it your board"),
    tally,
    h("p", { class: "quiet" }, "It learns from most of your visits, corrected or not, and is judged on the rest. A new model takes over only if it is clearly better."),
    running || [why_not && h("p", { class: "note" }, why_not), error && h("p", { class: "note" }, `Training failed: ${error}`), h("div", { class: "row" }, start)],
    h("label", { class: "row" }, itself, "Improve by itself while nobody throws"),
    wait,
  ];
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
