// The dialog that starts a game.

import { button, h, openDialog, replace } from "../shared/dom.js";
import { command, state } from "./state.js";

const MOST_PLAYERS = 8;
const GAMES = {
  301: { kind: "x01", start: 301 },
  501: { kind: "x01", start: 501 },
  701: { kind: "x01", start: 701 },
  Cricket: { kind: "cricket" },
  Practice: { kind: "practice" },
};

export function openNewGame() {
  const last = state.game;
  let title = last?.title ?? "501";
  const choices = h("div", { class: "choices" });
  const doubleOut = h("input", { type: "checkbox", checked: last?.rules.double_out ?? true });
  const legs = h("input", { type: "number", min: 1, max: 21, required: true, value: last?.rules.legs ?? 1 });
  const options = [h("label", { class: "row" }, doubleOut, "Double out"), h("label", { class: "row" }, "Legs to win", legs)];
  const players = h("div", { class: "stack" });
  const more = button("Add a player", () => addPlayer("").focus());

  function draw() {
    for (const choice of choices.children) choice.ariaPressed = choice.textContent === title;
    options[0].hidden = GAMES[title].kind !== "x01";
    options[1].hidden = legs.disabled = GAMES[title].kind === "practice";
    more.disabled = players.children.length >= MOST_PLAYERS;
    [...players.children].forEach(({ children: [name, remove] }, index) => {
      name.placeholder = name.ariaLabel = `Player ${index + 1}`;
      remove.disabled = players.children.length === 1;
    });
  }

  function addPlayer(value) {
    const name = h("input", { value, maxlength: 30, autocomplete: "off", dir: "auto" });
    const row = h("div", { class: "name" }, name, button("✕", () => (row.remove(), draw()), { "aria-label": "Remove this player" }));
    players.append(row);
    draw();
    return name;
  }

  async function start(event) {
    event.preventDefault();
    const rules = { ...GAMES[title], double_out: doubleOut.checked, legs: legs.disabled ? 1 : legs.valueAsNumber };
    const names = [...players.querySelectorAll("input")].map((name) => name.value.trim() || name.placeholder);
    if (await command("start", { rules, players: names })) dialog.close();
  }

  replace(choices, Object.keys(GAMES).map((own) => button(own, () => ((title = own), draw()))));
  for (const { name } of last?.players ?? [{ name: "" }, { name: "" }]) addPlayer(name);
  const buttons = h("div", { class: "row apart" }, button("Cancel", () => dialog.close()), h("button", { class: "main" }, "Start"));
  const form = h("form", { class: "stack new-game", onsubmit: start }, choices, h("div", { class: "row apart" }, options), players, more, buttons);
  const dialog = openDialog("New game", h("h2", {}, "New game"), form);
}
