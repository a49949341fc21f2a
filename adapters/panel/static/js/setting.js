// What stands beside a setting's controls: where its value comes from, Reset, and how a save went.

import { UNREACHABLE } from "./api.js";
import { el, update } from "./dom.js";
import { actionButton, badge, button, statusLine } from "./parts.js";

const SOURCES = {
  changed: ["Changed", "accent"],
  started: ["Set at the start", "accent"],
  file: ["From the file"],
  default: ["Default"],
  server: ["Same as the server"],
};

export const sourceBadge = (source) => badge(...SOURCES[source]);

/**
 * The source badge, reset button and status line of the settings named by `keys`.
 * `display(discard)` puts the stored values into the controls, and with `discard` over what was
 * typed there too. `warning()` may give a question to ask before a reset.
 */
export function editor(store, keys, { label, display, warning }) {
  const [origin, status] = [el("span"), statusLine()];
  const reset = actionButton("Reset", undo, "link", { "aria-label": `Reset ${label}` });
  const marks = { tabindex: -1, "data-settings": keys.join(" ") };
  const source = el("span.inline", marks, origin, reset);
  let underWay = 0;
  let failed = null;

  function show(discard = false) {
    if (underWay) return;
    const sources = keys.map((key) => store.settings[key].source);
    const from = Object.keys(SOURCES).find((each) => sources.includes(each));
    update(origin, sourceBadge(from));
    reset.classList.toggle("unneeded", from !== "changed");
    display(discard);
  }

  /** Makes a change and reports on it. If the bot did not answer, `send` may be called again. */
  async function apply(send, success = "Saved.") {
    underWay += 1;
    tell(null);
    const error = await send().then(
      () => null,
      (thrown) => thrown,
    );
    underWay -= 1;
    if (!error) tell(el("span.good", success));
    else if (error.message !== UNREACHABLE) tell(el("span.bad", error.message));
    else {
      const again = button("Try again", retry, "link");
      tell([el("span.bad", "Not saved, as the bot does not answer. "), again]);
      failed = () => apply(send, success);
    }
    show();
  }

  function tell(content) {
    failed = null;
    update(status, content);
  }

  function retry() {
    if (status.contains(document.activeElement)) source.focus(); // the button is about to go
    return failed?.();
  }

  async function undo() {
    const question = warning?.();
    if (question && !confirm(question)) return;
    source.focus(); // the button is about to go
    await apply(() => Promise.all(keys.map(store.reset)).then(() => display(true)), "Reset.");
  }

  store.listen(show);
  show(true);
  return { source, status, apply, retry, tell };
}
