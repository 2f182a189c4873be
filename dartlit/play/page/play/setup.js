// The tab on which cameras are chosen and aimed.

import { succeeds } from "../shared/api.js";
import { button, h, redraw, replace } from "../shared/dom.js";
import { BROWSER_CAMERA, lenses, tryCamera } from "./browser_camera.js";
import { cameraCard } from "./camera_card.js";
import { command, remember, remembered, state } from "./state.js";

const BOARDS = [["", "Measure its rings"], ["regulation", "Regulation steel-tip"], ["soft", "Soft-tip"]];
const NO_CAMERA = "No camera is in use. Choose one, or try the rendered demo. A game can also be scored by hand.";

export function setupTab() {
  const [choices, board, phone] = [0, 1, 2].map(() => h("section", { class: "card" }));
  const previews = h("div", { class: "previews" });
  let cards = [];
  function draw() {
    const { cameras, offered, ended } = state.setup;
    const chosen = cameras.map(({ id }) => id);
    redraw(choices, [chosen, offered, ended], () => choiceList(state.setup, chosen));
    redraw(board, [state.setup.board, state.setup.is_board_given], () => boardCard(state.setup));
    redraw(phone, state.phone, () => phoneCard(state.phone));
    redraw(previews, chosen, () => {
      cards = chosen.map((_, index) => cameraCard(index));
      return cards.length ? cards.map(({ element }) => element) : h("p", { class: "card empty" }, NO_CAMERA);
    });
    cards.forEach((card) => card.draw());
  }
  return { element: h("div", { class: "columns" }, h("div", { class: "stack" }, choices, board, phone), previews), draw };
}

function choiceList({ cameras, offered, ended }, chosen) {
  const builtIn = [{ id: BROWSER_CAMERA, title: "This browser's camera" }, { id: "demo", title: "Rendered demo" }];
  const all = [...offered, ...builtIn, ...cameras].filter(({ id }, index, list) => list.findIndex((other) => other.id === id) === index);
  const toggle = async (id) => {
    if (chosen.includes(id)) return command("cameras", { cameras: chosen.filter((other) => other !== id) });
    if (id === BROWSER_CAMERA && !(await succeeds(tryCamera()))) return;
    await command("cameras", { cameras: id === "demo" ? [id] : [...chosen.filter((other) => other !== "demo"), id] });
  };
  const lens = h("div", { class: "stack" });
  if (chosen.includes(BROWSER_CAMERA)) lenses().then((found) => found.length > 1 && replace(lens, lensList(found)));
  return [
    h("h2", {}, "Cameras"),
    all.map(({ id, title }) => button(title, () => toggle(id), { "aria-pressed": String(chosen.includes(id)), class: "clipped" })),
    ended && button("Play the recording again", () => command("replay")),
    lens,
    h("p", { class: "quiet" }, "Fix a camera 20° to 40° to one side, with the whole board in view. A second one sees the tips that are hidden from the first."),
  ];
}

function lensList(found) {
  const options = found.map(({ deviceId, label }) => h("option", { value: deviceId, selected: deviceId === remembered("lens") }, label));
  const onchange = ({ target }) => remember("lens", target.value || null);
  return h("select", { "aria-label": "Which of this browser's cameras", onchange }, h("option", { value: "" }, "The rear camera"), options);
}

function boardCard({ board, is_board_given }) {
  const options = BOARDS.map(([value, words]) => h("option", { value, selected: value === (board ?? "") }, words));
  const select = h("select", { "aria-label": "The board's rings", onchange: () => command("board", { name: select.value || null }) }, options);
  return [h("h2", {}, "Board"), is_board_given ? h("p", { class: "quiet" }, "Its rings are set by --board, or by the model.") : select];
}

function phoneCard(phone) {
  const words = phone ? "Scan this to use a phone as the display or the camera." : "Start dartlit play with --lan to use a phone as the display or the camera.";
  return [h("h2", {}, "Phones"), h("p", { class: "quiet" }, words), phone && h("img", { class: "qr", src: phone.qr, alt: phone.address })];
}
