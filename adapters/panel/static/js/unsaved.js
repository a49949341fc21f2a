// Asks before edits that were not saved are lost.

const checks = new Set();
export const hasUnsaved = () => [...checks].some((isUnsaved) => isUnsaved());

addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());

/** `isUnsaved` is consulted until `signal` ends the view. */
export function guardEdits(signal, isUnsaved) {
  checks.add(isUnsaved);
  signal.addEventListener("abort", () => checks.delete(isUnsaved));
}

export const mayDiscard = () =>
  !hasUnsaved() || confirm("Your changes are not saved. Go on, and lose them?");
