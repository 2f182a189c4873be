// The tab that is played on.

import { button, h, redraw, svg } from "../shared/dom.js";
import { nameOf } from "../shared/geometry.js";
import { drawBoard, onBoard } from "./board.js";
import { callerSwitch } from "./caller.js";
import { openDartDialog } from "./dart_dialog.js";
import { openNewGame } from "./new_game.js";
import { rulesOf, scoreboard } from "./scoreboard.js";
import { command, state } from "./state.js";
import { openVisitDialog, totalForm } from "./visit_dialog.js";
import { dartClasses, dartName, resultOf, visitList } from "./visits.js";

// Each part is drawn on its own, so that a dart leaves the focus, the scrolling and a typed total alone.
export function gameTab() {
  const [element, scores, callout, slots, actions, picture, rules, earlier] = ["fill", "scores", "callout", "slots", "actions", "picture", "quiet", "earlier"].map((name) => h("div", { class: name }));
  const total = totalForm(() => state.game.visits.at(-1));
  const lead = h("div", { class: "lead" }, scores, h("div", { class: "controls" }, callout, slots, total, actions));
  const layout = h("div", { class: "game" }, lead, h("div", { class: "side" }, picture, h("div", { class: "row apart" }, rules, callerSwitch()), earlier));
  callout.role = "status";

  function draw() {
    const { game, radii, setup } = state;
    const hasCamera = setup.cameras.length > 0 && !setup.ended;
    redraw(element, game ? "game" : hasCamera, () => (game ? layout : welcome(radii, hasCamera)));
    if (!game) return;
    const visit = game.visits.at(-1);
    total.hidden = hasCamera || !game.takes_totals || game.winner !== null;
    total.inert = visit.darts.length > 0;
    rules.textContent = rulesOf(game);
    redraw(scores, game, () => scoreboard(game));
    redraw(callout, [game, hasCamera], () => calloutOf(game, visit, hasCamera));
    redraw(slots, [game.id, visit, state.fallen], () => slotsOf(game, visit));
    redraw(actions, game, () => actionsOf(game, visit));
    redraw(picture, [game.id, visit], () => drawBoard(radii, "This visit's darts", pinsOf(game, visit)));
    drawEarlier(earlier, game);
  }
  return { element, draw };
}

function welcome(radii, hasCamera) {
  const demo = () => command("cameras", { cameras: ["demo"] });
  const steps = hasCamera
    ? [h("p", {}, "Start a game, or just throw for free practice."), h("div", { class: "row" }, button("New game", openNewGame, { class: "main" }))]
    : [
        h("p", {}, "Aim a camera at your board, and it keeps the score. Each correction that you make teaches it your board."),
        h("div", { class: "row" }, h("a", { class: "button main", href: "#setup" }, "Set up a camera"), button("Try the demo", demo), button("New game", openNewGame)),
      ];
  return h("div", { class: "welcome" }, h("div", { class: "stack" }, h("h1", {}, hasCamera ? "Ready when you are" : "Aim, and throw"), steps), drawBoard(radii, "A dartboard"));
}

/** A list that has been scrolled keeps its rows where they are as visits are added above them. */
function drawEarlier(list, game) {
  const visits = game.visits.slice(0, -1);
  const anchor = list.scrollTop > 0 && [...list.querySelectorAll("li")].find((row) => row.offsetTop >= list.scrollTop);
  const offset = anchor && anchor.offsetTop - list.scrollTop;
  const edit = { dart: openDartDialog, visit: openVisitDialog };
  redraw(list, [game.id, visits], () => (visits.length ? visitList(game, visits, edit) : h("p", { class: "empty" }, "Earlier visits will be listed here.")));
  const row = anchor && list.querySelector(`[data-index="${anchor.dataset.index}"]`);
  if (row && row !== anchor) list.scrollTop = row.offsetTop - offset;
}

function pinsOf(game, visit) {
  return visit.darts.map((dart, position) => {
    const isLatest = game.last_move === "add" && position === visit.darts.length - 1;
    const pin = [isLatest && svg("circle", { r: 9, class: "ripple" }), svg("circle", { r: 9 }), svg("text", {}, position + 1)];
    return dart.board_mm && svg("g", { class: "pin", transform: `translate(${onBoard(dart.board_mm)})`, onclick: () => openDartDialog(visit, dart) }, pin);
  });
}

function calloutOf(game, visit, hasCamera) {
  const line = (kind, ...words) => h("p", { class: `clipped ${kind}` }, words);
  const quiet = (words) => h("span", { class: "quiet" }, words);
  const name = (player) => h("bdi", {}, game.players[player].name);
  const next = quiet(hasCamera ? " · pull the darts" : " · pass the turn");
  if (game.winner !== null) return line("good", name(game.winner), " wins");
  if (visit.won) return line("good", game.players[visit.player].legs === game.rules.legs ? "Set to " : "Leg to ", name(visit.player), next);
  if (visit.bust) return line("bad", "Bust", next);
  if (game.checkout.length) return line("", quiet("Checkout "), game.checkout.map(nameOf).join(" · "));
  if (!game.darts_left) return line("", resultOf(game, visit), next);
  return visit.darts.length ? line("", resultOf(game, visit), quiet(" this visit")) : line("quiet", name(visit.player), " to throw");
}

function slotsOf(game, visit) {
  const thrown = visit.darts.map((dart, position) => {
    const runnerUp = () => command("correct", { game: game.id, dart: dart.id, segment: dart.runner_up });
    const strike = () => command("correct", { game: game.id, dart: dart.id, bounced: true });
    const hasFallen = state.fallen.includes(dart.id) && !dart.bounced;
    const offer = hasFallen ? button("Fell out?", strike, { class: "offer" }) : dart.doubtful && button(`or ${nameOf(dart.runner_up)}?`, runnerUp, { class: "offer" });
    return h("div", { class: "slot" }, button(dartName(dart), () => openDartDialog(visit, dart), { class: dartClasses(visit, position) }), offer);
  });
  const add = () => h("div", { class: "slot" }, button("+", () => openDartDialog(visit, null), { class: "add", "aria-label": "Add a dart" }));
  return [thrown, Array.from({ length: 3 - thrown.length }, add)];
}

function actionsOf(game, visit) {
  const step = (name, word) => button([word, game[name] && ` ${game[name]}`], () => command(name, { game: game.id, moves: game.moves }), { disabled: !game[name], class: "step clipped" });
  const rules = { ...game.rules, first: (game.rules.first + 1) % game.players.length };
  const again = () => command("start", { rules, players: game.players.map(({ name }) => name) });
  return [
    step("undo", "Undo"),
    step("redo", "Redo"),
    button("Bounce-out", () => command("add", { game: game.id, visit: visit.index, bounced: true }), { disabled: !game.darts_left }),
    game.winner === null ? button("Pass turn", () => command("pass", { game: game.id, visit: visit.index })) : button("Rematch", again, { class: "main" }),
    button("New game", openNewGame),
  ];
}
