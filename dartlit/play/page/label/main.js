// The page of `dartlit label`. Every change is saved at once.

import { get, post, succeeds } from "../shared/api.js";
import { button, h, replace, toast } from "../shared/dom.js";
import { Editor, loadPicture } from "../shared/editor.js";
import { calibrationMm, mapping, nameOf, polar, segmentAt } from "../shared/geometry.js";

const CORNERS = ["5|20", "17|3", "8|11", "13|6"];
const SHOWN_MM = 235;

const { names, labelled, radii } = await get("photos");
const editor = new Editor(radii, { tap, move, drop: () => inTurn(save) });
let photo = { index: Math.max(labelled.indexOf(false), 0), xy: [], selected: null };
let queue = Promise.resolve();

/** Keys may come faster than the server answers, and each is meant for what the one before left. */
function inTurn(step) {
  queue = queue.then(() => succeeds(Promise.resolve().then(step))).then(draw);
}

// The file has (0, 0) for a calibration point that is not labelled.
const isLabelled = (place) => Boolean(place?.some(Boolean));
const corners = () => CORNERS.map((_, index) => photo.xy[index]);
const missingCorner = () => corners().findIndex((place) => !isLabelled(place));
const calibration = () => (missingCorner() < 0 ? corners() : null);

async function open(index) {
  photo = { index, xy: [], selected: null };
  try {
    const [picture, marks] = await Promise.all([loadPicture(`photos/${index}`), get(`marks/${index}`)]);
    Object.assign(photo, marks, { isOpen: true });
    labelled[index] = marks.saved;
    editor.setPicture(picture);
    replace(document.querySelector("#photo"), editor.element);
  } catch (error) {
    return replace(document.querySelector("#photo"), h("p", { class: "note", role: "alert" }, error.message));
  }
  const ring = Array.from({ length: 12 }, (_, step) => polar(SHOWN_MM, step * 30));
  editor.frame(calibration() ? ring.map(mapping(calibrationMm(radii), calibration())) : [[0, 0], [1, 1]]);
  // The model reads the next photo meanwhile.
  if (index + 1 < names.length) get(`marks/${index + 1}`).catch(() => {});
}

async function save() {
  photo.isUnsaved = true;
  if (photo.xy.length && corners().filter(isLabelled).length < 3) throw new Error("Place the calibration points first.");
  await post(`marks/${photo.index}`, { xy: photo.xy });
  labelled[photo.index] = true;
  photo.isUnsaved = false;
}

function tap(place, index) {
  inTurn(() => {
    photo.selected = index;
    if (index !== null) return;
    photo.selected = calibration() ? photo.xy.length : missingCorner();
    photo.xy[photo.selected] = place;
    photo.isUnsaved = true;
    return calibration() && save();
  });
}

function move(index, place) {
  [photo.xy[index], photo.selected] = [place, index];
  draw();
}

const step = (by) => () => open((photo.index + by + names.length) % names.length);

async function accept() {
  if (!photo.isOpen) return;
  await save();
  if (photo.index + 1 < names.length) return open(photo.index + 1);
  if (labelled.includes(false)) return open(labelled.indexOf(false));
}

async function undo() {
  await open(photo.isUnsaved ? photo.index : await (await post("undo")).json());
}

function removeTip() {
  if (photo.selected < CORNERS.length) return toast("Tap a dart's tip first.");
  photo.xy.splice(photo.selected, 1);
  photo.selected = null;
  return save();
}

function clear() {
  if (photo.isOpen) Object.assign(photo, { xy: [], selected: null, isUnsaved: true });
}

/** For a board that the model took to be turned. */
function turn() {
  if (!calibration()) return;
  const toPicture = mapping(calibrationMm(radii), calibration());
  const [cos, sin] = [Math.cos(Math.PI / 10), Math.sin(Math.PI / 10)];
  photo.xy.splice(0, 4, ...calibrationMm(radii).map(([x, y]) => toPicture([x * cos - y * sin, x * sin + y * cos])));
  return save();
}

const ACTIONS = [
  { name: "Accept", keys: ["Enter", "a"], shown: "Enter", run: accept },
  { name: "Previous", keys: ["ArrowLeft", "p"], shown: "←", run: step(-1) },
  { name: "Next", keys: ["ArrowRight", "n"], shown: "→", run: step(1) },
  { name: "Undo", keys: ["z", "u"], shown: "Z", run: undo },
  { name: "Remove", keys: ["Delete", "Backspace"], shown: "Del", run: removeTip },
  { name: "Turn", keys: ["t"], shown: "T", run: turn },
  { name: "Clear", keys: ["c"], shown: "C", run: clear },
];

function advice() {
  if (photo.is_cut) return "This row's points are fractions of its bbox, so they are not shown or changed here.";
  if (calibration()) return "Drag a point to move it, tap to add a dart's tip, and scroll to zoom.";
  const ask = `Tap where the wire ${CORNERS[missingCorner()]} meets the outer edge of the double ring.`;
  return photo.xy.length ? ask : `${ask} If there is no board, accept the photo as it is.`;
}

const facts = h("div", { class: "stack" });

function draw() {
  const toBoard = calibration() && mapping(calibration(), calibrationMm(radii));
  const labels = photo.xy.map((place, index) => CORNERS[index] ?? (toBoard && nameOf(segmentAt(toBoard(place), radii))));
  const handles = photo.xy.map((place, index) => {
    return { place, label: labels[index], corner: index < CORNERS.length, selected: index === photo.selected };
  });
  editor.show(photo.is_cut ? null : calibration(), photo.is_cut ? [] : handles);
  const [done, isSaved] = [labelled.filter(Boolean).length, labelled[photo.index] && !photo.isUnsaved];
  replace(document.querySelector("#progress"), done < names.length ? `${done} of ${names.length} labelled` : `All ${done} labelled`);
  replace(
    facts,
    h("h2", {}, names[photo.index]),
    h("p", { class: isSaved ? "good" : "quiet" }, `Photo ${photo.index + 1} · ${isSaved ? "saved" : "not saved"}`),
    photo.isOpen && h("p", { class: "score" }, labels.slice(CORNERS.length).join(" · ") || (photo.xy.length ? "No darts" : "No board")),
  );
  replace(hint, photo.isOpen && advice());
}

const hint = h("p", { class: "quiet" });
const [first, ...others] = ACTIONS.map(({ name, shown, run }) => {
  return button([name, h("kbd", { "aria-hidden": true }, shown)], () => inTurn(run), { "aria-label": name });
});
first.classList.add("main");
replace(document.querySelector("aside"), facts, first, h("div", { class: "pair" }, others), hint);

document.addEventListener("keydown", (event) => {
  const action = ACTIONS.find(({ keys }) => keys.includes(event.key.length > 1 ? event.key : event.key.toLowerCase()));
  if (!action || event.altKey || ((event.ctrlKey || event.metaKey) && action.run !== undo)) return;
  // Enter stays with a button that has the focus, which only Tab gives.
  if (event.key === "Enter" && event.target.matches("button")) return;
  event.preventDefault();
  inTurn(action.run);
});
document.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

replace(document.querySelector("#photo"), h("p", { class: "empty" }, "Reading the photo…"));
inTurn(() => open(photo.index));
