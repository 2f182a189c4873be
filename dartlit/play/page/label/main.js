// The page of `dartlit label`. Every change is saved at once.

import { get, post, succeeds } from "../shared/api.js";
import { button, h, replace } from "../shared/dom.js";
import "../shared/double_taps.js";
import { Editor, loadPicture } from "../shared/editor.js";
import { calibrationMm, nameOf, polar, projection, segmentAt } from "../shared/geometry.js";

const CORNERS = ["5|20", "17|3", "8|11", "13|6"];
const SHOWN_MM = 235;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HELD_KEY_PX = 4;

// Undo takes back this tab's changes only, after a reload too.
const tab = `tabs/${(sessionStorage["dartlit.tab"] ??= crypto.getRandomValues(new Uint32Array(2)).join("-"))}`;
const { photos, radii, commands } = await get("photos");
const editor = new Editor({ tap, move, drop: () => inTurn(save) });
const firstUnlabelled = () => photos.findIndex(({ is_labelled }) => !is_labelled);
let photo = { index: Math.max(firstUnlabelled(), 0), xy: [], selected: null };
let queue = Promise.resolve();

/** Keys may come faster than the server answers, and each is meant for what the one before left. */
function inTurn(step) {
  queue = queue.then(() => succeeds(Promise.resolve().then(step))).then(draw);
}

/** For a change, which is dropped if it was asked for before its photo was on the screen. */
function ifSeen(step) {
  const seen = photo.isOpen && photo;
  inTurn(() => seen === photo && step());
}

// The file has (0, 0) for a calibration point that is not labelled.
const isLabelled = (place) => Boolean(place?.some(Boolean));
const corners = () => CORNERS.map((_, index) => photo.xy[index]);
const missingCorner = () => corners().findIndex((place) => !isLabelled(place));
const calibration = () => (missingCorner() < 0 ? corners() : null);
const board = () => calibration() && projection({ calibration: calibration(), radii });
const fromBoard = (place) => board().fromBoard(place);

async function open(index) {
  photo = { index, xy: [], selected: null };
  try {
    const [picture, points] = await Promise.all([loadPicture(`photos/${photos[index].id}`), get(`points/${photos[index].id}`)]);
    Object.assign(photo, points, { isOpen: true });
    photos[index].is_labelled = points.is_labelled;
    editor.setPicture(picture);
    replace(document.querySelector("#photo"), editor.element);
  } catch (error) {
    return replace(document.querySelector("#photo"), h("p", { class: "note", role: "alert" }, error.message));
  }
  const ring = Array.from({ length: 12 }, (_, step) => polar(SHOWN_MM, step * 30));
  editor.frame(calibration() ? ring.map(fromBoard) : [[0, 0], [1, 1]]);
  // The model reads the next photo meanwhile.
  if (index + 1 < photos.length) get(`points/${photos[index + 1].id}`).catch(() => {});
}

/** Whether it was saved. If the user keeps another tab's label instead, that is shown. */
async function save() {
  photo.isUnsaved = true;
  if (photo.xy.length && corners().filter(isLabelled).length < 3) throw new Error("Place the calibration points first.");
  const response = await post(`${tab}/points/${photos[photo.index].id}`, { xy: photo.xy, revision: photo.revision });
  if (!response) return open(photo.index).then(() => false);
  Object.assign(photo, await response.json(), { isUnsaved: false });
  return (photos[photo.index].is_labelled = true);
}

function addPoint(place) {
  photo.selected = calibration() ? photo.xy.length : missingCorner();
  photo.xy[photo.selected] = place;
  photo.isUnsaved = true;
  return calibration() && save();
}

function tap(place, index) {
  ifSeen(() => (index === null ? addPoint(place) : (photo.selected = index)));
}

function move(index, place) {
  if (!photo.xy[index]) return;
  [photo.xy[index], photo.selected, photo.isUnsaved] = [place, index, true];
  draw();
}

const step = (by) => () => {
  if (photo.isUnsaved) throw new Error("This photo's change is not saved. Accept saves it, and Undo drops it.");
  return open((photo.index + by + photos.length) % photos.length);
};

async function accept() {
  if (!(await save())) return;
  if (photo.index + 1 < photos.length) return open(photo.index + 1);
  if (firstUnlabelled() >= 0) return open(firstUnlabelled());
}

async function undo() {
  if (photo.isUnsaved) return open(photo.index);
  const undone = await (await post(`${tab}/undo`)).json();
  await open(photos.findIndex(({ id }) => id === undone.photo));
}

function removeTip() {
  if (photo.selected < CORNERS.length) throw new Error("Select a dart's tip first.");
  photo.xy.splice(photo.selected, 1);
  photo.selected = null;
  return save();
}

const clear = () => Object.assign(photo, { xy: [], selected: null, isUnsaved: true });

/** The tips come first, as they are moved most. */
function selectNext() {
  if (photo.xy.length) photo.selected = (photo.selected === null ? CORNERS.length : photo.selected + 1) % photo.xy.length;
}

/** At the bull, or for a calibration point where an upright board has it, to be moved by the keys. */
const addByKey = () => addPoint(calibration() ? fromBoard([0, 0]) : calibrationMm([0.3])[missingCorner()].map((value) => value + 0.5));

/** For a board that the model took to be turned. */
function turn() {
  if (!calibration()) return;
  const [cos, sin] = [Math.cos(Math.PI / 10), Math.sin(Math.PI / 10)];
  photo.xy.splice(0, 4, ...calibrationMm(radii).map(([x, y]) => fromBoard([x * cos - y * sin, x * sin + y * cos])));
  return save();
}

const ACTIONS = [
  { name: "Accept", keys: ["Enter", "a"], shown: "Enter", run: () => ifSeen(accept) },
  { name: "Previous", keys: ["ArrowLeft", "p"], shown: "←", run: () => inTurn(step(-1)), repeats: true },
  { name: "Next", keys: ["ArrowRight", "n"], shown: "→", run: () => inTurn(step(1)), repeats: true },
  { name: "Select", keys: ["s"], shown: "S", run: () => ifSeen(selectNext), repeats: true },
  { name: "Add", keys: ["d"], shown: "D", run: () => ifSeen(addByKey) },
  { name: "Undo", keys: ["z", "u"], shown: "Z", run: () => inTurn(undo) },
  { name: "Remove", keys: ["Delete", "Backspace"], shown: "Del", run: () => ifSeen(removeTip) },
  { name: "Turn", keys: ["t"], shown: "T", run: () => ifSeen(turn), repeats: true },
  { name: "Clear", keys: ["c"], shown: "C", run: () => ifSeen(clear) },
];

function advice() {
  if (photo.is_cut) return "This row's points are fractions of its bbox, so they are not shown or changed here.";
  if (calibration()) return "Drag a point to move it, tap to add a dart's tip, and scroll to zoom. Shift and the arrows move the selected point.";
  const ask = `Tap where the wire ${CORNERS[missingCorner()]} meets the outer edge of the double ring.`;
  return photo.xy.length ? ask : `${ask} If there is no board, accept the photo as it is.`;
}

function draw() {
  const toBoard = board()?.toBoard;
  const labels = photo.xy.map((place, index) => CORNERS[index] ?? (toBoard && nameOf(segmentAt(toBoard(place), radii))));
  const handles = photo.xy.map((place, index) => {
    return { place, label: labels[index], corner: index < CORNERS.length, selected: index === photo.selected };
  });
  editor.show(photo.is_cut ? null : board(), photo.is_cut ? [] : handles);
  const [done, isSaved] = [photos.filter(({ is_labelled }) => is_labelled).length, photos[photo.index].is_labelled && !photo.isUnsaved];
  replace(document.querySelector("#progress"), done < photos.length ? `${done} of ${photos.length} labelled` : `All ${done} labelled`);
  replace(
    summary,
    h("h2", {}, photos[photo.index].name),
    h("p", { class: isSaved ? "good" : photo.isUnsaved ? "bad" : "quiet" }, `Photo ${photo.index + 1} · ${isSaved ? "saved" : "not saved"}`),
    photo.isOpen && h("p", { class: "score" }, labels.slice(CORNERS.length).join(" · ") || (photo.xy.length ? "No darts" : "No board")),
  );
  replace(hint, photo.isOpen && advice());
  training.hidden = done < photos.length;
}

const [summary, hint] = [h("div", { class: "stack" }), h("p", { class: "quiet" })];
const training = h("div", { class: "note stack", hidden: true }, "To train on them, and play:", commands.map((command) => h("code", {}, command)));
const [first, ...others] = ACTIONS.map(({ name, shown, run, repeats }) => {
  return button([name, h("kbd", { "aria-hidden": true }, shown)], run, { "aria-label": name, "data-repeats": repeats });
});
first.classList.add("main");
replace(document.querySelector("aside"), summary, first, h("div", { class: "pair" }, others), training, hint);

function nudge(direction, pixels) {
  if (photo.selected === null) throw new Error("Select a point first, with S.");
  photo.isNudged = true;
  move(photo.selected, editor.shifted(photo.xy[photo.selected], direction.map((sign) => sign * pixels)));
}

function saveNudges() {
  const wasNudged = photo.isNudged;
  photo.isNudged = false;
  return wasNudged && calibration() && save();
}

document.addEventListener("keydown", (event) => {
  const key = event.key.length > 1 ? event.key : event.key.toLowerCase();
  const action = ACTIONS.find(({ keys }) => keys.includes(key));
  if (document.querySelector("dialog") || event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z")) return;
  // Enter stays with a button that has the focus, which only Tab gives.
  if (key === "Enter" && event.target.matches("button")) return;
  if (event.shiftKey && key in ARROWS) ifSeen(() => nudge(ARROWS[key], event.repeat ? HELD_KEY_PX : 1));
  else if (!action) return;
  else if (!event.repeat || action.repeats) action.run();
  event.preventDefault();
});
document.addEventListener("keyup", ({ key }) => key in ARROWS && inTurn(saveNudges));
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());
addEventListener("beforeunload", (event) => photo.isUnsaved && event.preventDefault());

replace(document.querySelector("#photo"), h("p", { class: "empty" }, "Reading the photo…"));
inTurn(() => open(photo.index));
