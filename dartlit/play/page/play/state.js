// The server's state, kept up to date. Every page shows the same game, as none has a state of its own.

import { post, request, sleep, succeeds } from "../shared/api.js";
import { toast } from "../shared/dialogs.js";

const RETRY_MS = 1000;
const listeners = new Set();
let tag = "";
let [asked, answered] = [0, 0];

export let state = null;
/** Why the server can't be reached, or null. */
export let outage = null;

export function listen(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

async function fetchState(knownTag) {
  const number = ++asked;
  const response = await request(`state?tag=${knownTag}`);
  const fresh = response.status === 200 && (await response.json());
  // A slow answer must not replace a later one.
  if (fresh && number > answered) [state, tag, answered] = [fresh, response.headers.get("tag"), number];
  else if (!outage) return;
  outage = null;
  listeners.forEach((listener) => listener());
}

export async function keepUp() {
  for (;;) {
    try {
      await fetchState(tag);
    } catch (error) {
      outage = error.message;
      listeners.forEach((listener) => listener());
      await sleep(RETRY_MS);
    }
  }
}

/** Whether it went through. If so, `state` shows it. */
export async function command(name, body, options) {
  const response = await post(name, body, options).catch((error) => toast(error.message));
  if (response?.status === 200) toast((await response.json()).note, "hint");
  return Boolean(response) && succeeds(fetchState(""));
}

export function remembered(name, otherwise) {
  return JSON.parse(localStorage.getItem(`dartlit.${name}`)) ?? otherwise;
}

export function remember(name, value) {
  localStorage.setItem(`dartlit.${name}`, JSON.stringify(value));
  return value;
}
