// One camera's picture, what to improve about it, and where its 20 is.

import { request, sleep } from "../shared/api.js";
import { button, h, redraw } from "../shared/dom.js";
import { BROWSER_CAMERA } from "./browser_camera.js";
import { command, state } from "./state.js";

const PREVIEW_MS = 250;

export function cameraCard(index) {
  let isPointing = false;
  const picture = h("img", { alt: "The camera's picture, with the board that was found", onclick: point, hidden: true });
  const waiting = h("p", { class: "empty" }, "Waiting for a picture…");
  const [title, notes] = [h("h2", { class: "clipped" }), h("div", { class: "stack" })];
  const clockwise = () => (state.setup.cameras[index].is_mirrored ? -1 : 1);
  const pointer = button("", () => setPointing(!isPointing));
  const mirror = button("Mirrored", () => command("twenty", { camera: index, flip: true }));
  const read = button("Read the numbers again", () => command("read-numerals", { camera: index }));
  const turns = [["20 anticlockwise", -1], ["20 clockwise", 1]].map(([words, way]) => {
    return button(words, () => command("twenty", { camera: index, sectors: way * clockwise() }), { "data-repeats": true });
  });
  const twenty = h("div", { class: "row" }, pointer, turns, mirror, read);
  const element = h("section", { class: "card camera" }, waiting, picture, title, notes, twenty);

  async function point({ offsetX, offsetY }) {
    if (!isPointing) return;
    const place = [offsetX / picture.clientWidth, offsetY / picture.clientHeight].map((value) => Math.min(Math.max(value, 0), 1));
    if (await command("twenty", { camera: index, place })) setPointing(false);
  }

  function setPointing(wanted) {
    isPointing = element.classList.toggle("pointing", wanted);
    draw();
  }

  function draw() {
    const [camera, ended] = [state.setup.cameras[index], state.setup.ended];
    const advice = [camera.problem, ...camera.advice.map(({ words }) => words)].filter(Boolean);
    const lines = isPointing ? ["Tap inside the 20 in the picture."] : advice;
    title.textContent = camera.id === BROWSER_CAMERA ? "This browser's camera" : camera.title;
    redraw(notes, [lines, ended], () => [
      lines.map((line) => h("p", { class: "note" }, line)),
      ended ? h("p", { class: "quiet" }, "The recording has ended.") : !lines.length && h("p", { class: "good" }, "The board is found, and the view is good."),
    ]);
    twenty.hidden = !camera.has_board;
    pointer.textContent = isPointing ? "Cancel" : "Show where the 20 is";
    mirror.ariaPressed = camera.is_mirrored;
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
