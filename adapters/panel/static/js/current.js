// Keeps a view up to date, and never lets an old state pass for the present one.

import { poll, UNREACHABLE } from "./api.js";
import { el, update } from "./dom.js";
import { icon } from "./icons.js";

const PATIENCE_MS = 8000; // a bot that hangs refuses nothing

/** Runs `request(signal)`, and gives up on a bot that does not answer. */
export async function withinTime(request, signal) {
  const patience = AbortSignal.timeout(PATIENCE_MS);
  try {
    return await request(signal ? AbortSignal.any([signal, patience]) : patience);
  } catch (error) {
    throw patience.aborted ? new Error(UNREACHABLE) : error;
  }
}

/**
 * Polls with `refresh(signal)`. A first failure is thrown. After that `onTrouble` gets the reason
 * for each failure, and null for each success.
 */
export function keepCurrent(signal, seconds, refresh, onTrouble) {
  let isFirst = true;
  return poll(signal, seconds, async () => {
    try {
      await withinTime(refresh, signal);
      onTrouble(null);
    } catch (error) {
      if (isFirst) throw error;
      if (!signal.aborted) onTrouble(error.message);
    }
    isFirst = false;
  });
}

export const banner = (text) => el("p.banner", icon("warning"), text);

/** A place for the reason why a view is out of date. An outage has the page's own banner. */
export function troubleNotice() {
  const node = el("div.notice", { role: "alert" });
  return { node, onTrouble: (why) => update(node, why && why !== UNREACHABLE && banner(why)) };
}
