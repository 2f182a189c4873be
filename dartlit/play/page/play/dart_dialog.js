// The dialog that corrects a dart, or adds one. Each change is made at once.

import { get, post } from "../shared/api.js";
import { openDialog } from "../shared/dialogs.js";
import { button, h, redraw, replace } from "../shared/dom.js";
import { Editor, loadPicture } from "../shared/editor.js";
import { nameOf, projection, segmentAt } from "../shared/geometry.js";
import { keypad } from "./keypad.js";
import { command, listen, state } from "./state.js";
import { openVisitDialog } from "./visit_dialog.js";
import { dartClasses, dartName } from "./visits.js";

const MAGNIFIED_MM = 32;

/** `dart` is null for one that was missed. */
export const openDartDialog = (visit, dart) => new DartDialog(visit.index, dart?.id ?? null);

function thrownIn(visit) {
  const darts = visit.darts.map((dart, position) => h("b", { class: dartClasses(visit, position) }, dartName(dart)));
  return [h("bdi", { class: "clipped" }, state.game.players[visit.player].name), darts.length ? darts : h("span", {}, "no dart yet")];
}

class DartDialog {
  #game = state.game.id;
  #picture = null;
  #isSending = false;
  #dragged = null; // the tip's place on the board, until the server has it
  #editor = new Editor({
    tap: (place) => this.#place(place),
    move: (_, place) => this.#preview(place),
    drop: (_, place) => this.#place(place),
  });
  #title = h("h2");
  #thrown = h("p", { class: "thrown clipped", role: "status" });
  #actions = h("div", { class: "row dart-actions" });
  #viewer = h("div", { class: "viewer" }, h("p", { class: "empty" }, "Fetching the picture…"));

  constructor(visit, dart) {
    [this.visitIndex, this.dartId] = [visit, dart];
    const head = h("div", { class: "dart-head" }, h("div", {}, this.#title, this.#thrown), button("Done", () => this.dialog.close(), { class: "main" }));
    const keys = h("div", { class: "keys" }, this.#actions, keypad((segment) => this.#finish({ segment })));
    this.dialog = openDialog(dart === null ? "Add a dart" : "Correct a dart", head, h("div", { class: "dart-body" }, this.#viewer, keys));
    this.dialog.addEventListener("close", listen(() => this.#draw()));
    this.#draw();
    // Room for a picture that will not come would move the keys as it went.
    if (!state.setup.cameras.length && !this.#visit.darts.some(({ seen_mm, moment }) => seen_mm || moment)) this.#viewer.remove();
    else this.#findPictures().catch((error) => replace(this.#viewer, h("p", { class: "note" }, error.message)));
  }

  get #visit() {
    return state.game.id === this.#game ? state.game.visits.find(({ index }) => index === this.visitIndex) : undefined;
  }

  get #dart() {
    return this.#visit?.darts.find(({ id }) => id === this.dartId);
  }

  async #findPictures() {
    if (this.dartId === null && this.#visit === state.game.visits.at(-1)) await post("picture", { game: this.#game });
    const all = await get(`visits/${this.visitIndex}/pictures`);
    // The first picture with a dart in it has the fewest others in its way.
    const first = all.find(({ moment }) => moment === this.#dart?.moment) ?? all.find(({ darts }) => darts.includes(this.dartId)) ?? all.at(-1);
    if (!first) return replace(this.#viewer, h("p", { class: "empty" }, "There is no picture of this visit."));
    const pictures = all.filter(({ moment }) => moment === first.moment);
    const switches = pictures.length > 1 && pictures.map((picture) => button(`Camera ${picture.camera + 1}`, () => this.#show(picture)));
    const hint = h("p", { class: "quiet" }, "Tap where the point enters the board, or drag the ring there.");
    await this.#show(pictures[0]);
    replace(this.#viewer, this.#editor.element, switches && h("div", { class: "row" }, switches), hint);
  }

  async #show(picture) {
    this.#editor.setPicture(await loadPicture(`pictures/${picture.id}`));
    this.#picture = { ...picture, ...projection(picture) };
    this.#magnify();
    this.#draw();
  }

  #magnify() {
    const tip = this.#dart?.board_mm ?? this.#dart?.seen_mm;
    const around = [[-1, 0], [1, 0], [0, -1], [0, 1]].map((side) => side.map((sign, axis) => tip?.[axis] + sign * MAGNIFIED_MM));
    this.#editor.frame(tip ? around.map(this.#picture.fromBoard) : [[0, 0], [1, 1]]);
  }

  #preview(place) {
    this.#dragged = this.#picture.toBoard(place);
    this.#draw();
  }

  async #place(place) {
    this.#preview(place);
    const isNew = this.dartId === null;
    if ((await this.#send({ board_mm: this.#dragged, picture: this.#picture.id })) && isNew) {
      this.dartId = this.#visit.darts.findLast(({ seen_mm }) => !seen_mm).id;
      this.#magnify();
    }
    this.#dragged = null;
    this.#draw();
  }

  async #send(score) {
    // A second tap while the server is slow would add a second dart.
    if (this.#isSending) return false;
    this.#isSending = true;
    const [name, target] = this.dartId === null ? ["add", { visit: this.visitIndex }] : ["correct", { dart: this.dartId }];
    return command(name, { game: this.#game, ...target, ...score }).finally(() => (this.#isSending = false));
  }

  async #finish(score) {
    if (await this.#send(score)) this.dialog.close();
  }

  #draw() {
    const [visit, dart] = [this.#visit, this.#dart];
    // Another page has undone or removed it.
    if (!visit || (this.dartId !== null && !dart)) return this.dialog.close();
    const position = visit.darts.indexOf(dart);
    const name = this.#dragged ? nameOf(segmentAt(this.#dragged, this.#picture.radii)) : dart && dartName(dart);
    replace(this.#title, dart ? `Dart ${position + 1}: ${name}` : "Add a dart");
    // The dialog hides the game, and the cameras go on scoring.
    const shown = [...new Set([visit, state.game.visits.at(-1)])].filter((other) => other === visit || other.darts.length);
    redraw(this.#thrown, shown, () => shown.map(thrownIn));
    redraw(this.#actions, [dart, position], () => this.#buttons(dart, position));
    if (!this.#picture) return;
    const tip = this.#dragged ?? dart?.board_mm;
    const others = visit.darts.filter((other) => other !== dart && other.board_mm && this.#picture.darts.includes(other.id));
    const handles = others.map((other) => ({ place: this.#picture.fromBoard(other.board_mm), fixed: true }));
    if (tip) handles.push({ place: this.#picture.fromBoard(tip), label: name, selected: true });
    this.#editor.show(this.#picture, handles);
  }

  #buttons(dart, position) {
    const amend = (name) => async () => (await command(name, { game: this.#game, dart: dart.id })) && this.dialog.close();
    return [
      dart?.doubtful && button(`${nameOf(dart.segment)} is right`, () => this.#finish({ segment: dart.segment })),
      dart?.runner_up && button(`It's ${nameOf(dart.runner_up)}`, () => this.#finish({ segment: dart.runner_up })),
      button("Bounce-out", () => this.#finish({ bounced: true })),
      position > 0 && button("Came earlier", amend("advance")),
      state.game.players.length > 1 && button("Other player", async () => (await openVisitDialog(this.#visit, dart)) && this.dialog.close()),
      dart && button("Remove", amend("remove"), { class: "danger" }),
    ];
  }
}
