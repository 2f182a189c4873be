// The tab on which cameras are chosen and aimed.

import { request, sleep, succeeds } from "../shared/api.js";
import { button, h, redraw, replace } from "../shared/dom.js";
import { BROWSER_CAMERA, lenses, tryCamera } from "./browser_camera.js";
import { command, remember, remembered, state } from "./state.js";

const PREVIEW_MS = 250;
const NO_CAMERA = "No camera is in use. Choose one, or try the rendered demo. A game can also be scored by hand.";

export function setupTab() {
  const [choices, phone, previews] = [h("section", { class: "card" }), h("section", { class: "card" }), h("div", { class: "previews" })];
  let cards = [];
  function draw() {
    const { cameras, offered, ended } = state.setup;
    const chosen = cameras.map(({ id }) => id);
    redraw(choices, [chosen, offered, ended], () => choiceList(state.setup, chosen));
    redraw(phone, state.phone, () => phoneCard(state.phone));
    redraw(previews, chosen, () => {
      cards = chosen.map((_, index) => cameraCard(index));
      return cards.length ? cards.map(({ element }) => element) : h("p", { class: "card empty" }, NO_CAMERA);
    });
    cards.forEach((card) => card.draw());
  }
  return { element: h("div", { class: "columns" }, h("div", { class: "stack" }, choices, phone), previews), draw };
}

function choiceList({ cameras, offered, ended }, chosen) {
  const own = [{ id: BROWSER_CAMERA, title: "This browser's camera" }, { id: "demo", title: "Rendered demo" }];
  const all = [...offered, ...own, ...cameras].filter(({ id }, index, list) => list.findIndex((other) => other.id === id) === index);
  const toggle = async (id) => {
    if (chosen.includes(id)) return command("cameras", { cameras: chosen.filter((other) => other !== id) });
    if (id === BROWSER_CAMERA && !(await succeeds(tryCamera()))) return;
    command("cameras", { cameras: id === "demo" ? [id] : [...chosen.filter((other) => other !== "demo"), id] });
  };
  const lens = h("div", { class: "stack" });
  if (chosen.includes(BROWSER_CAMERA)) lenses().then((found) => found.length > 1 && replace(lens, lensList(found)));
  return [
    h("h2", {}, "Cameras"),
    all.map(({ id, title }) => button(title, () => toggle(id), { "aria-pressed": String(chosen.includes(id)), class: "clipped" })),
    ended && button("Play the recording again", () => command("cameras", { cameras: chosen })),
    lens,
    h("p", { class: "quiet" }, "Fix a camera 20° to 40° to one side, with the whole board in view. A second one sees the tips that are hidden from the first."),
  ];
}

function lensList(found) {
  const options = found.map(({ deviceId, label }) => h("option", { value: deviceId, selected: deviceId === remembered("lens") }, label));
  const onchange = ({ target }) => remember("lens", target.value || null);
  return h("select", { "aria-label": "Which of this browser's cameras", onchange }, h("option", { value: "" }, "The rear camera"), options);
}

function phoneCard(phone) {
  const words = phone ? "Scan this to use a phone as the display or the camera." : "Start dartlit play with --lan to use a phone as the display or the camera.";
  return [h("h2", {}, "Phones"), h("p", { class: "quiet" }, words), phone && h("img", { class: "qr", src: phone.qr, alt: phone.address })];
}

function cameraCard(index) {
  let isPointing = false;
  const picture = h("img", { alt: "The camera's picture, with the board that was found", onclick: point, hidden: true });
  const waiting = h("p", { class: "empty" }, "Waiting for a picture…");
  const words = h("div", { class: "stack" });
  const element = h("section", { class: "card camera" }, waiting, picture, words);

  function point({ offsetX, offsetY }) {
    if (!isPointing) return;
    setPointing(false);
    const place = [offsetX / picture.clientWidth, offsetY / picture.clientHeight].map((value) => Math.min(Math.max(value, 0), 1));
    command("twenty", { camera: index, place });
  }

  function setPointing(wanted) {
    isPointing = element.classList.toggle("pointing", wanted);
    draw();
  }

  function draw() {
    const camera = state.setup.cameras[index];
    const advice = state.setup.ended ? [] : camera.advice.filter(({ code }) => !camera.has_twenty || code !== "numerals_unread");
    const notes = isPointing ? ["Tap the 20 in the picture."] : [camera.trouble, ...advice.map((own) => own.words)].filter(Boolean);
    const verdict = state.setup.ended ? "The recording has ended." : "The board is found, and the view is good.";
    redraw(words, [camera.title, camera.has_board, camera.has_twenty, notes, verdict], () => [
      h("h2", { class: "clipped" }, camera.id === BROWSER_CAMERA ? "This browser's camera" : camera.title),
      notes.length ? notes.map((note) => h("p", { class: "note" }, note)) : h("p", { class: "good" }, verdict),
      h(
        "div",
        { class: "row" },
        camera.has_board && button(isPointing ? "Cancel" : "Show where the 20 is", () => setPointing(!isPointing)),
        camera.has_board && camera.has_twenty && button("Read the numbers again", () => command("twenty", { camera: index, place: null })),
      ),
    ]);
  }

  async function refresh() {
    const response = await request(`cameras/${index}`);
    if (response.status !== 200) return;
    const earlier = picture.src;
    picture.src = URL.createObjectURL(await response.blob());
    URL.revokeObjectURL(earlier);
    [picture.hidden, waiting.hidden] = [false, true];
  }

  (async () => {
    do await Promise.allSettled([document.hidden || refresh(), sleep(PREVIEW_MS)]);
    while (element.isConnected);
    URL.revokeObjectURL(picture.src);
  })();
  return { element, draw };
}
