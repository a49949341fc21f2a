// Requests to the bot. A view's `signal` is aborted when the user leaves it.

import { hasUnsaved } from "./unsaved.js";

export const UNREACHABLE = "Guildmate does not answer. Check that it is still running.";
const SIGNED_OUT = "You are signed out. To keep your edits, sign in again in another tab.";

export async function api(path, { method = "GET", json, body, signal } = {}) {
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    body: json === undefined ? body : JSON.stringify(json),
  }).catch((error) => {
    throw signal?.aborted ? error : new Error(UNREACHABLE);
  });
  if (response.status === 401) {
    if (!hasUnsaved()) location.reload(); // which brings the sign-in page
    throw Object.assign(new Error(SIGNED_OUT), { status: response.status });
  }
  const answer = await response.json().catch(() => ({ message: UNREACHABLE }));
  signal?.throwIfAborted();
  if (response.ok) return answer;
  // An error starts with its field's name, which the page shows by where it puts the message.
  const message = answer.message.replace(/^[a-z_]+: (.)/, (_, first) => first.toUpperCase());
  throw Object.assign(new Error(message), { status: response.status, reason: answer.reason });
}

/**
 * Runs `refresh` now, and then now and again while the page can be seen. Live views use this and
 * not the event stream: a browser's tabs share six connections, and a stream would hold one.
 */
export async function poll(signal, seconds, refresh) {
  await refresh();
  const again = async () => {
    if (document.hidden) await shownAgain();
    if (signal?.aborted) return;
    await refresh().catch(() => {}); // the banner reports an outage
    setTimeout(again, seconds * 1000);
  };
  setTimeout(again, seconds * 1000);
}

const shownAgain = () =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/** Wraps a loader so that a slow earlier answer never replaces a later one. */
export function latestOnly(load, show) {
  let asked = 0;
  let shown = 0;
  return async (...given) => {
    const turn = ++asked;
    const answer = await load(...given);
    if (turn < shown) return;
    shown = turn;
    show(answer);
  };
}
