// Requests to the server. A failure is an Error whose message can be shown as it is.

import { toast } from "./dom.js";

const TIMEOUT_MS = 20000;

export async function request(path, options = {}) {
  const response = await fetch(`/api/${path}`, { signal: AbortSignal.timeout(TIMEOUT_MS), ...options }).catch(() => {
    throw new Error("dartlit does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path) => (await request(path)).json();

export const post = (path, body = {}) => request(path, { method: "POST", body: JSON.stringify(body) });

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Whether it went through. Otherwise the user has been told why. */
export const succeeds = (promise) =>
  promise.then(
    () => true,
    (error) => (toast(error.message), false),
  );
