// The page of `dartlit play`: its tabs, and what shows above all of them.

import { button, h, redraw, replace } from "../shared/dom.js";
import "../shared/double_taps.js";
import { followCamera } from "./browser_camera.js";
import { call, needsTap } from "./caller.js";
import { gameTab } from "./game.js";
import { historyTab } from "./history.js";
import { modelTab } from "./model.js";
import { setupTab } from "./setup.js";
import { command, keepUp, listen, outage, state } from "./state.js";

const TABS = { "#game": gameTab, "#setup": setupTab, "#history": historyTab, "#model": modelTab };
// With these, a camera scores nothing, or wrongly.
const SERIOUS = { no_picture: "No picture", no_board: "No board in view", blocked: "Board blocked", numerals_unread: "Check the 20", numerals_disagree: "Check the 20" };
let [tab, wakeLock] = [null, null];

function statusOf({ cameras, ended, is_demo }) {
  if (outage) return ["bad", "Offline"];
  if (!cameras.length) return ["quiet", "No camera"];
  const fault = cameras.flatMap(({ advice }) => advice.map(({ code }) => SERIOUS[code])).find(Boolean);
  if (fault) return ["warn", fault];
  return ended ? ["quiet", "Recording ended"] : ["good", is_demo ? "Demo" : "Watching"];
}

function draw() {
  const problems = outage ? [`${outage} The game goes on once it is back.`] : state.problems;
  const [isDemo, isMute] = [!outage && state.setup.is_demo, needsTap()];
  redraw(document.querySelector("#problems"), [problems, isDemo, isMute], () => [
    problems.map((words) => h("p", {}, words)),
    isDemo && h("p", { class: "hint row apart" }, "The demo is not saved.", button("End the demo", () => command("cameras", { cameras: [] }), { class: "small" })),
    isMute && h("p", { class: "hint" }, "Tap the page once, so that it may speak."),
  ]);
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

// Nobody touches a scoreboard or a camera, and neither may go to sleep. iOS grants that only at a tap.
async function stayAwake() {
  if (!wakeLock || wakeLock.released) wakeLock = await navigator.wakeLock?.request().catch(() => null);
}

listen(draw);
listen(() => state && (call(state.game), followCamera(state.setup)));
addEventListener("hashchange", () => state && draw());
document.addEventListener("visibilitychange", stayAwake);
addEventListener("click", () => (stayAwake(), state && draw()));
stayAwake();
keepUp();
