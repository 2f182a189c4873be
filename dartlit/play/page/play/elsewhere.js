// Brings in a model, or a labelled folder, from this browser's machine.

import { request, succeeds } from "../shared/api.js";
import { toast } from "../shared/dialogs.js";
import { button, count, h } from "../shared/dom.js";
import { command, state } from "./state.js";

const OF_A_SET = /\.(json|jpe?g|jfif|mpo|png|webp|bmp|tiff?|hei[cf]|avif)$/i;

export function elsewhereCard(sets) {
  const status = h("p", { class: "quiet", role: "status" });
  function picker(text, attributes, send) {
    async function onchange() {
      const files = [...input.files];
      input.value = "";
      if (!files.length) return;
      await succeeds(send(files, (words) => (status.textContent = words)));
      status.textContent = "";
    }
    const input = h("input", { type: "file", hidden: true, onchange, ...attributes });
    return [button(text, () => input.click()), input];
  }
  const model = picker("Bring a model", { multiple: true, accept: ".onnx,.safetensors,.param,.bin" }, sendModel);
  const folder = picker("Bring a labelled folder", { webkitdirectory: true }, sendSet);
  const setRow = ({ name, title, photos }) =>
    h("div", { class: "row apart" }, h("span", { class: "clipped" }, h("bdi", {}, title), `, ${count(photos, "photo")}`), button("Remove", () => command("remove-set", { name }), { "aria-label": `Remove ${title}` }));
  return [
    h("h2", {}, "From elsewhere"),
    h("p", { class: "quiet" }, "A model is used at once. A folder with a labels.json is learnt from, beside your games. Both are copied."),
    h("div", { class: "row" }, model, folder),
    status,
    sets.map(setRow),
  ];
}

const sendModel = (files, say) => send(files, (file) => file.name, say, "bring-model", {});

function sendSet(files, say) {
  const [title] = files[0].webkitRelativePath.split("/");
  const nameOf = (file) => file.webkitRelativePath.slice(title.length + 1);
  if (!files.some((file) => nameOf(file) === "labels.json")) return Promise.resolve(toast("That folder has no labels.json."));
  return send(files.filter((file) => OF_A_SET.test(file.name)), nameOf, say, "bring-set", { title });
}

async function send(files, nameOf, say, name, more) {
  const [upload, most] = [Math.floor(Math.random() * 1e9), state.learning.most_file_bytes];
  const large = files.find((file) => file.size > most);
  if (large) throw new Error(`${large.name} is larger than ${most / 1e6} MB.`);
  for (const [index, file] of files.entries()) {
    say(`Copying file ${index + 1} of ${files.length}…`);
    await request(`uploads/${upload}?${new URLSearchParams({ name: nameOf(file) })}`, { method: "POST", body: file, signal: null });
  }
  say("Checking…");
  await command(name, { upload, ...more }, { signal: null });
}
