// The tab that is played on.

import { button, h, redraw, svg } from "../shared/dom.js";
import { nameOf } from "../shared/geometry.js";
import { drawBoard, onBoard } from "./board.js";
import { callerSwitch } from "./caller.js";
import { openDartSheet } from "./dart_sheet.js";
import { openNewGame } from "./new_game.js";
import { rulesOf, scoreboard } from "./scoreboard.js";
import { command, state } from "./state.js";
import { dartClasses, dartName, visitList } from "./visits.js";

export function gameTab() {
  const element = h("div", { class: "fill" });
  const draw = () => {
    const { game, radii, setup } = state;
    if (game) redraw(element, game, () => gameView(game, radii));
    else redraw(element, setup.cameras.length, () => welcome(radii, setup.cameras.length > 0));
  };
  return { element, draw };
}

function welcome(radii, hasCamera) {
  const demo = async () => (await command("cameras", { cameras: ["demo"] })) && command("start", { rules: { kind: "x01", double_out: false }, players: ["Home", "Away"] });
  const steps = hasCamera
    ? [h("p", {}, "Start a game, or just throw for free practice."), h("div", { class: "row" }, button("New game", openNewGame, { class: "main" }))]
    : [
        h("p", {}, "Aim a camera at your board, and it keeps the score. Each correction that you make teaches it your board."),
        h("div", { class: "row" }, h("a", { class: "button main", href: "#setup" }, "Set up a camera"), button("Try the demo", demo), button("New game", openNewGame)),
      ];
  return h("div", { class: "welcome" }, h("div", { class: "stack" }, h("h1", {}, hasCamera ? "Ready when you are" : "Aim, and throw"), steps), drawBoard(radii, "A dartboard"));
}

function gameView(game, radii) {
  const visit = game.visits.at(-1);
  const earlier = game.visits.slice(0, -1);
  const pins = visit.darts.map((dart, position) => {
    const latest = game.last_move === "dart" && position === visit.darts.length - 1;
    const pin = [latest && svg("circle", { r: 9, class: "ripple" }), svg("circle", { r: 9 }), svg("text", {}, position + 1)];
    return dart.board_mm && svg("g", { class: "pin", transform: `translate(${onBoard(dart.board_mm)})`, onclick: () => openDartSheet(visit, dart) }, pin);
  });
  return h(
    "div",
    { class: "game" },
    h("div", { class: "lead" }, scoreboard(game), callout(game, visit), slots(game, visit), actions(game, visit)),
    h(
      "div",
      { class: "side" },
      drawBoard(radii, "This visit's darts", pins),
      h("div", { class: "row apart" }, h("span", { class: "quiet" }, rulesOf(game)), callerSwitch()),
      h("div", { class: "earlier" }, earlier.length ? visitList(game, earlier, openDartSheet) : h("p", { class: "empty" }, "Earlier visits will be listed here.")),
    ),
  );
}

function callout(game, visit) {
  const line = (kind, ...words) => h("p", { class: `callout clipped ${kind}`, role: "status" }, words);
  const name = (player) => h("bdi", {}, game.players[player].name);
  if (game.winner !== null) return line("good", name(game.winner), " wins");
  if (visit.won) return line("good", "Leg to ", name(visit.player));
  if (visit.bust) return line("bad", "Bust");
  if (game.checkout.length) return line("", h("span", { class: "quiet" }, "Checkout "), game.checkout.map(nameOf).join(" · "));
  if (!game.darts_left) return line("", visit.points, h("span", { class: "quiet" }, " · pull the darts"));
  return visit.darts.length ? line("", visit.points, h("span", { class: "quiet" }, " this visit")) : line("quiet", name(visit.player), " to throw");
}

function slots(game, visit) {
  const thrown = visit.darts.map((dart, position) => {
    const runnerUp = () => command("correct", { game: game.id, dart: dart.id, segment: dart.runner_up });
    const offer = dart.doubtful && button(`or ${nameOf(dart.runner_up)}?`, runnerUp, { class: "runner-up" });
    return h("div", { class: "slot" }, button(dartName(dart), () => openDartSheet(visit, dart), { class: dartClasses(visit, position) }), offer);
  });
  const add = () => h("div", { class: "slot" }, button("+", () => openDartSheet(visit, null), { class: "add", "aria-label": "Add a dart" }));
  return h("div", { class: "slots" }, thrown, Array.from({ length: 3 - thrown.length }, add));
}

function actions(game, visit) {
  const isOver = game.winner !== null;
  const again = () => command("start", { rules: game.rules, players: game.players.map(({ name }) => name) });
  return h(
    "div",
    { class: "actions" },
    button("Undo", () => command("undo", { game: game.id, moves: game.moves }), { disabled: !game.moves }),
    button("Bounce-out", () => command("add", { game: game.id, visit: visit.index, bounced: true }), { disabled: !game.darts_left }),
    isOver ? button("Rematch", again, { class: "main" }) : button("Pass turn", () => command("pass", { game: game.id, visit: visit.index })),
    button("New game", openNewGame),
  );
}
