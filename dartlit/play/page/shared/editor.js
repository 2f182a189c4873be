// A picture with the board's wires drawn on, and points that can be dragged. Places are fractions of the picture.

import { request } from "./api.js";
import { button, classes, h, replace, svg } from "./dom.js";
import { SECTOR_DEGREES, SECTORS, polar, wires } from "./geometry.js";

const REACH_PX = { touch: 36, pen: 20, mouse: 14 };
const TAP_PX = 5;
const NUMERAL_MM = 186;
const LOUPE_ZOOM = 4;

export class Editor {
  #size = [1, 1];
  #centre = [0.5, 0.5];
  #span = 1; // picture pixels across the view's shorter side
  #scene = { board: null, handles: [] };
  #drag = null;
  #image = svg("image");
  #marks = svg("g");
  #view = svg("svg", { class: "view" }, this.#image, this.#marks);
  #loupe = h("div", { class: "loupe" });

  /** `listener` has `tap(place, index or null)`, `move(index, place)` and `drop(index, place)`. */
  constructor(listener) {
    this.listener = listener;
    const zoom = (text, name, factor) => button(text, () => this.#zoom(factor), { "aria-label": name, "data-repeats": true });
    const zooms = h("div", { class: "zooms" }, zoom("+", "Zoom in", 0.5), zoom("−", "Zoom out", 2));
    this.element = h("div", { class: "editor" }, this.#view, this.#loupe, zooms);
    this.#view.addEventListener("pointerdown", (event) => this.#press(event));
    this.#view.addEventListener("pointermove", (event) => this.#pull(event));
    this.#view.addEventListener("pointerup", (event) => this.#release(event));
    this.#view.addEventListener("pointercancel", (event) => this.#release(event));
    this.#view.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    new ResizeObserver(() => this.#draw()).observe(this.#view);
  }

  /** `picture` is a decoded Image. */
  setPicture(picture) {
    URL.revokeObjectURL(this.#image.getAttribute("href") ?? "");
    this.#size = [picture.naturalWidth, picture.naturalHeight];
    this.#image.setAttribute("href", picture.src);
    ["width", "height"].forEach((name, axis) => this.#image.setAttribute(name, this.#size[axis]));
  }

  /** `board` is a `projection`, or null. Each handle has `place`, and may have `label`, `selected`, `fixed` and `corner`. */
  show(board, handles) {
    this.#scene = { board, handles };
    this.#draw();
  }

  /** So that all of `places` are in view. */
  frame(places) {
    const axes = [0, 1].map((axis) => places.map((place) => place[axis]));
    this.#centre = axes.map((values) => (Math.min(...values) + Math.max(...values)) / 2);
    this.#span = Math.max(...axes.map((values, axis) => (Math.max(...values) - Math.min(...values)) * this.#size[axis]));
    this.#draw();
  }

  /** The place that is so many pixels of the screen away. */
  shifted(place, pixels) {
    return inside(place.map((value, axis) => value + (pixels[axis] * this.#scale) / this.#size[axis]));
  }

  get #scale() {
    return this.#span / Math.max(1, Math.min(this.#view.clientWidth, this.#view.clientHeight));
  }

  #pixels = (place) => place.map((value, axis) => value * this.#size[axis]);

  #placeOf(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.#view.getScreenCTM().inverse());
    return [x / this.#size[0], y / this.#size[1]];
  }

  #zoom(factor, fixed = this.#scene.handles.find((handle) => handle.selected)?.place ?? this.#centre) {
    const span = Math.min(Math.max(this.#span * factor, 24), 1.2 * Math.max(...this.#size));
    this.#centre = inside(this.#centre.map((value, axis) => fixed[axis] + ((value - fixed[axis]) * span) / this.#span));
    this.#span = span;
    this.#draw();
  }

  #wheel(event) {
    event.preventDefault();
    this.#zoom(1.002 ** event.deltaY, this.#placeOf(event));
  }

  #press(event) {
    if (!event.isPrimary || event.button) return;
    const [x, y] = this.#pixels(this.#placeOf(event));
    const distances = this.#scene.handles.map(({ place, fixed }) => {
      const [handleX, handleY] = this.#pixels(place);
      return fixed ? Infinity : Math.hypot(handleX - x, handleY - y) / this.#scale;
    });
    const nearest = Math.min(...distances);
    const index = nearest < (REACH_PX[event.pointerType] ?? REACH_PX.touch) ? distances.indexOf(nearest) : null;
    const start = index === null ? this.#centre : this.#scene.handles[index].place;
    this.#drag = { index, start, pressed: [event.clientX, event.clientY], place: null };
    this.#view.setPointerCapture(event.pointerId);
  }

  // By the finger's movement and not to its place, so that the finger does not hide the point.
  #pull(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    const moved = [event.clientX - drag.pressed[0], event.clientY - drag.pressed[1]];
    if (!drag.place && Math.hypot(...moved) < TAP_PX) return;
    drag.place = this.shifted(drag.start, drag.index === null ? moved.map((pixels) => -pixels) : moved);
    if (drag.index === null) this.#centre = drag.place;
    else this.listener.move(drag.index, drag.place);
    this.#draw();
  }

  #release(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    this.#drag = null;
    const place = this.#placeOf(event);
    if (drag.place) {
      if (drag.index !== null) this.listener.drop(drag.index, drag.place);
    } else if (event.type === "pointerup" && place.every((value) => value > 0 && value < 1)) {
      this.listener.tap(place, drag.index);
    }
    this.#draw();
  }

  #draw() {
    this.#view.setAttribute("viewBox", this.#box(this.#centre, this.#span));
    replace(this.#marks, this.#board(), this.#scene.handles.map((handle) => this.#handle(handle, this.#scale)));
    const dragged = this.#drag?.place && this.#scene.handles[this.#drag.index];
    const span = (this.#loupe.clientWidth * this.#scale) / LOUPE_ZOOM;
    const magnified = () => [this.#image.cloneNode(), this.#handle({ ...dragged, label: "" }, this.#scale / LOUPE_ZOOM)];
    replace(this.#loupe, dragged && svg("svg", { viewBox: this.#box(dragged.place, span) }, magnified()));
  }

  #box = (centre, span) => [...this.#pixels(centre).map((value) => value - span / 2), span, span].join(" ");

  #board() {
    const { board } = this.#scene;
    if (!board) return null;
    const toPixels = (place) => this.#pixels(board.fromBoard(place));
    if (!toPixels([0, 0]).every(Number.isFinite)) return null;
    const path = wires(board.radii).map((wire) => `M${wire.map(toPixels).join("L")}`).join("");
    const numerals = SECTORS.map((number, index) => {
      const [x, y] = toPixels(polar(NUMERAL_MM, index * SECTOR_DEGREES));
      return svg("text", { x, y, "font-size": 14 * this.#scale, class: "numeral" }, number);
    });
    return [svg("path", { class: "wires", d: path }), numerals];
  }

  #handle({ place, label, selected, fixed, corner }, scale) {
    const ring = [svg("circle", { r: 11 }), svg("path", { d: "M-11 0h7M11 0h-7M0-11v7M0 11v-7" })];
    const transform = `translate(${this.#pixels(place)}) scale(${scale})`;
    const kinds = classes({ handle: true, selected, fixed, corner });
    return svg("g", { class: kinds, transform }, ring, label && svg("text", { y: -24 }, label));
  }
}

const inside = (place) => place.map((value) => Math.min(Math.max(value, 0.0001), 0.9999));

export async function loadPicture(path) {
  const picture = new Image();
  // The pixels are fetched once: nothing is cached, and the editor shows them twice.
  picture.src = URL.createObjectURL(await (await request(path)).blob());
  await picture.decode();
  return picture;
}
