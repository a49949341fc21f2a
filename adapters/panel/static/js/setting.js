// One server's settings as the views use them: saved in order, each with its source and a reset.

import { api } from "./api.js";
import { el, fill } from "./dom.js";
import { badge, button, report, statusLine } from "./parts.js";

const SOURCES = { default: ["Default"], file: ["From the file"], changed: ["Changed", "accent"] };

export async function loadSettings(guildId, signal) {
  const path = `guilds/${guildId}`;
  let queue = Promise.resolve();
  const store = {
    settings: (await api(`${path}/settings`, { signal })).settings,
    save: (values) => store.send("settings", { method: "PATCH", json: values }),
    reset: (key) => store.send(`settings/${key}`, { method: "DELETE" }),
    /** One at a time, so that the last of several quick changes is the one that holds. */
    send(route, options) {
      const sent = queue.then(async () => {
        const answer = await api(`${path}/${route}`, options);
        store.settings = (answer.settings ? answer : await api(`${path}/settings`)).settings;
        return answer;
      });
      queue = sent.catch(() => {});
      return sent;
    },
  };
  return store;
}

/**
 * The source badge, reset button and status line of the settings named by `keys`.
 * `display()` puts the stored values into the controls; `apply(request)` reports a change.
 */
export function editor(store, keys, label, display) {
  const [source, status] = [el("span.inline"), statusLine()];
  source.tabIndex = -1;
  let changes = 0;

  function show() {
    const sources = keys.map((key) => store.settings[key].source);
    const from = ["changed", "file", "default"].find((each) => sources.includes(each));
    const reset =
      from === "changed" && button("Reset", undo, "link", { "aria-label": `Reset ${label}` });
    fill(source, badge(...SOURCES[from]), reset);
    display();
  }

  async function apply(request, success = "Saved.") {
    const turn = ++changes;
    fill(status);
    const answer = await report(status, request, success);
    if (answer && turn === changes) show();
    return answer;
  }

  function undo() {
    source.focus(); // the button is about to go
    apply(Promise.all(keys.map(store.reset)), "Reset.");
  }

  show();
  return { source, status, apply };
}
