// The dialog that starts a game.

import { openDialog } from "../shared/dialogs.js";
import { button, h, replace } from "../shared/dom.js";
import { command, state } from "./state.js";

const MOST_PLAYERS = 8;
const GAMES = {
  301: { kind: "x01", start: 301 },
  501: { kind: "x01", start: 501 },
  701: { kind: "x01", start: 701 },
  Cricket: { kind: "cricket" },
  "Around the Clock": { kind: "clock" },
  Practice: { kind: "practice" },
};
const OUTS = { double: "Double out", master: "Master out", straight: "Straight out" };

export function openNewGame() {
  const last = state.game;
  let title = last?.title ?? "501";
  const choices = h("div", { class: "choices" });
  const doubleIn = h("input", { type: "checkbox", checked: last?.rules.double_in });
  const out = h("select", {}, Object.entries(OUTS).map(([value, words]) => h("option", { value, selected: value === (last?.rules.out ?? "double") }, words)));
  const [legs, sets] = ["legs", "sets"].map((name) => h("input", { type: "number", min: 1, max: 21, required: true, value: last?.rules[name] ?? 1 }));
  const first = h("select");
  const field = (words, input) => h("label", { class: "field" }, h("span", {}, words), input);
  const x01Options = h("div", { class: "fields" }, field("Finish", out), h("label", { class: "row" }, doubleIn, "Double in"));
  const lengths = h("div", { class: "fields" }, field("Legs to win", legs), field("Sets to win", sets));
  const names = () => [...players.querySelectorAll("input")].map((name) => name.value.trim() || name.placeholder);
  const players = h("div", { class: "stack" });
  const more = button("Add a player", () => addPlayer("").focus());

  function draw() {
    for (const choice of choices.children) choice.ariaPressed = choice.textContent === title;
    x01Options.hidden = GAMES[title].kind !== "x01";
    lengths.hidden = legs.disabled = sets.disabled = GAMES[title].kind === "practice";
    more.disabled = players.children.length >= MOST_PLAYERS;
    [...players.children].forEach(({ children: [name, remove] }, index) => {
      name.placeholder = name.ariaLabel = `Player ${index + 1}`;
      remove.disabled = players.children.length === 1;
    });
    const chosen = first.selectedIndex;
    replace(first, names().map((name, index) => h("option", { selected: index === chosen }, name)));
  }

  function addPlayer(value) {
    const name = h("input", { value, maxlength: 30, autocomplete: "off", dir: "auto", oninput: draw });
    const row = h("div", { class: "name" }, name, button("✕", () => (row.remove(), draw()), { "aria-label": "Remove this player" }));
    players.append(row);
    draw();
    return name;
  }

  async function start(event) {
    event.preventDefault();
    const length = lengths.hidden ? {} : { legs: legs.valueAsNumber, sets: sets.valueAsNumber };
    const rules = { ...GAMES[title], ...length, double_in: doubleIn.checked, out: out.value, first: first.selectedIndex };
    if (await command("start", { rules, players: names() })) dialog.close();
  }

  replace(choices, Object.keys(GAMES).map((name) => button(name, () => ((title = name), draw()))));
  for (const { name } of last?.players ?? [{ name: "" }, { name: "" }]) addPlayer(name);
  const buttons = h("div", { class: "row apart" }, button("Cancel", () => dialog.close()), h("button", { class: "main" }, "Start"));
  const form = h("form", { class: "stack new-game", onsubmit: start }, choices, x01Options, lengths, players, h("div", { class: "fields" }, field("Who begins", first), more), buttons);
  const dialog = openDialog("New game", h("h2", {}, "New game"), form);
}
