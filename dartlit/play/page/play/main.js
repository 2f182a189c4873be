// The page of `dartlit play`: its tabs, and what shows above all of them.

import { h, redraw, replace } from "../shared/dom.js";
import { followCamera } from "./browser_camera.js";
import { call } from "./caller.js";
import { gameTab } from "./game.js";
import { historyTab } from "./history.js";
import { modelTab } from "./model.js";
import { setupTab } from "./setup.js";
import { keepUp, listen, outage, state } from "./state.js";

const TABS = { "#game": gameTab, "#setup": setupTab, "#history": historyTab, "#model": modelTab };
// With these, a camera scores nothing, or wrongly.
const SERIOUS = { no_picture: "No picture", no_board: "No board in view", blocked: "Board blocked", numerals_unread: "Check the 20" };
let tab = null;

function statusOf({ cameras, ended }) {
  if (outage) return ["bad", "Offline"];
  if (!cameras.length) return ["quiet", "No camera"];
  if (ended) return ["quiet", "Recording ended"];
  const faults = cameras.flatMap(({ advice, has_twenty }) => advice.filter(({ code }) => !has_twenty || code !== "numerals_unread"));
  const fault = faults.map(({ code }) => SERIOUS[code]).find(Boolean);
  return fault ? ["warn", fault] : ["good", cameras[0].id === "demo" ? "Demo" : "Watching"];
}

function draw() {
  const troubles = outage ? [`${outage} The game goes on once it is back.`] : state.troubles;
  redraw(document.querySelector("#troubles"), troubles, () => troubles.map((words) => h("p", {}, words)));
  if (!state) return;
  const [kind, words] = statusOf(state.setup);
  redraw(document.querySelector("#status"), words, () => h("span", { class: kind }, words));
  const name = Object.hasOwn(TABS, location.hash) ? location.hash : "#game";
  if (tab?.name !== name) {
    tab = { name, ...TABS[name]() };
    replace(document.querySelector("main"), tab.element);
    for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === name ? "page" : null;
  }
  tab.draw();
}

// Nobody touches a scoreboard or a camera, and neither may go to sleep.
const stayAwake = () => navigator.wakeLock?.request().catch(() => {});

listen(draw);
listen(() => state && (call(state.game), followCamera(state.setup)));
addEventListener("hashchange", () => state && draw());
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
keepUp();
