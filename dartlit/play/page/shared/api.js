// Requests to the server. A failure is an Error whose message can be shown as it is.

import { ask, toast } from "./dialogs.js";

const TIMEOUT_MS = 20000;
const UNCONFIRMED = 428;

export async function request(path, options = {}) {
  const response = await fetch(`/api/${path}`, { signal: AbortSignal.timeout(TIMEOUT_MS), ...options }).catch(() => {
    throw new Error("dartlit does not answer. Is it still running?");
  });
  if (!response.ok && response.status !== UNCONFIRMED) throw new Error(await response.text());
  return response;
}

export const get = async (path) => (await request(path)).json();

/** The server may have a question first. Gives null if the user says no to it. */
export async function post(path, body = {}, options = {}) {
  const response = await request(path, { method: "POST", body: JSON.stringify(body), ...options });
  if (response.status !== UNCONFIRMED) return response;
  return (await ask(await response.json())) ? post(path, { ...body, confirmed: true }) : null;
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Whether it went through. Otherwise the user has been told why. */
export const succeeds = (promise) =>
  promise.then(
    () => true,
    (error) => (toast(error.message), false),
  );
