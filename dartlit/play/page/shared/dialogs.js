// Dialogs, questions and short messages.

import { button, h } from "./dom.js";

const TOAST_MS = 7000;
const topDialog = () => [...document.querySelectorAll("dialog[open]")].at(-1);
let isGoingBack = false;

// While a dialog is open the history has an entry for it, so that Back closes it and does not leave the page.
function updateHistory() {
  if (isGoingBack || Boolean(topDialog()) === Boolean(history.state?.isDialog)) return;
  if (topDialog()) return history.pushState({ isDialog: true }, "");
  isGoingBack = true;
  history.back();
}

history.replaceState(null, "");
addEventListener("popstate", () => {
  if (!isGoingBack) topDialog()?.close();
  isGoingBack = false;
  updateHistory();
});

// A dialog covers everything outside it.
const showOnTop = (note) => note && (topDialog() ?? document.body).append(note);

export function openDialog(name, ...children) {
  function onclose() {
    showOnTop(dialog.querySelector(".toast"));
    dialog.remove();
    updateHistory();
  }
  const dialog = h("dialog", { "aria-label": name, onclose }, h("div", {}, children));
  // Not on click alone, which a drag that ends outside would also give.
  dialog.addEventListener("pointerdown", (event) => (dialog.pressedOutside = event.target === dialog));
  dialog.addEventListener("click", (event) => dialog.pressedOutside && event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  updateHistory();
  return dialog;
}

/** `answers` maps each button's words to its value. Gives undefined if the dialog is closed without one. */
export function choose(question, details, answers) {
  return new Promise((resolve) => {
    const buttons = answers.map(([words, value]) => button(words, () => (resolve(value), dialog.close()), { class: "main" }));
    const row = h("div", { class: "row apart" }, button("Cancel", () => dialog.close()), buttons);
    const dialog = openDialog(question, h("h2", {}, question), details.map((line) => h("p", {}, line)), row);
    dialog.addEventListener("close", () => resolve());
  });
}

export const ask = ({ question, details, yes }) => choose(question, details, [[yes, true]]);

export function toast(words, kind = "error") {
  document.querySelector(".toast")?.remove();
  const note = h("div", { class: `toast ${kind}`, role: "alert" }, words);
  showOnTop(note);
  setTimeout(() => note.remove(), TOAST_MS);
}
