// The home's models, and how each did against the one before it.

import { button, count, h } from "../shared/dom.js";
import { command } from "./state.js";
import { dateOf } from "./statistics.js";

const JUDGED = { darts: "real dart", rendered: "rendered dart", pictures: "picture" };

export const titleOf = (name) => (name === "starter" ? "The starter" : `Model ${name}`);

export const modelList = ({ models, in_use }) => [h("h2", {}, "Models"), models.toReversed().map((model) => modelRow(model, in_use))];

function modelRow({ name, trial, brought }, inUse) {
  const use = name === inUse ? h("b", { class: "good" }, "In use") : button("Use this one", () => command("model", { name }), { "aria-label": `Use ${titleOf(name)}` });
  const origin = brought && h("p", { class: "quiet clipped" }, "From ", h("bdi", {}, brought.title), `, ${dateOf(brought.made)}.`);
  return h("div", { class: "model stack" }, h("div", { class: "row apart" }, h("h3", {}, titleOf(name)), use), origin, trial && comparison(trial));
}

function comparison(trial) {
  const line = (model, percent) => h("div", { class: "versus" }, h("span", { class: "clipped" }, titleOf(model)), h("progress", { max: 100, value: percent }), h("b", {}, `${percent.toFixed(0)}%`));
  const figures = trial.figures.filter(({ number }) => number).map((own) => [h("p", { class: "quiet" }, `Right, of ${count(own.number, JUDGED[own.kind])}:`), line(trial.against, own.old), line(trial.name, own.new)]);
  return [figures, h("p", { class: "quiet" }, `Trained on ${count(trial.trained_on, "picture")}, ${dateOf(trial.made)}. ${verdictOf(trial)}`)];
}

function verdictOf({ figures, has_too_few, is_better }) {
  if (!figures.length) return "It has not been judged.";
  if (has_too_few) return "Too few darts were kept back to tell, so it was not switched to.";
  return is_better ? "" : "It was not clearly better, so it was not switched to.";
}
