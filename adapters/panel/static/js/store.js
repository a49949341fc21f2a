// A server's or the host's settings as the views use them: kept up to date, and saved in order.

import { api } from "./api.js";
import { keepCurrent, withinTime } from "./current.js";

const SECONDS = 3;

/** `listen(display)` has `display` called whenever `settings` was read anew. */
export async function loadSettings(path, signal, onTrouble) {
  const listeners = new Set();
  let queue = Promise.resolve();

  /** Only an upload may take long. */
  function ask(route, options = {}) {
    const request = (until) => api(`${path}/${route}`, { ...options, signal: until });
    return options.body ? request() : withinTime(request, options.signal);
  }

  const store = {
    settings: null,
    listen(display, until) {
      listeners.add(display);
      until?.addEventListener("abort", () => listeners.delete(display));
    },
    refresh: (until) => store.send("settings", { signal: until }),
    save: (values) => store.send("settings", { method: "PATCH", json: values }),
    reset: (key) => store.send(`settings/${key}`, { method: "DELETE" }),
    /** One at a time, so that the last of several quick changes is the one that holds. */
    send(route, options) {
      const sent = queue.then(async () => {
        const answer = await ask(route, options);
        store.settings = (answer.settings ? answer : await ask("settings")).settings;
        for (const display of listeners) display();
        return answer;
      });
      queue = sent.catch(() => {});
      return sent;
    },
  };
  await keepCurrent(signal, SECONDS, store.refresh, onTrouble);
  return store;
}

/** The same for what one channel may have of its own, until `signal` ends. */
export function channelSettings(store, channelId, signal) {
  const save = (values) => store.send(`channels/${channelId}`, { method: "PATCH", json: values });
  return {
    get settings() {
      const own = store.settings.channel_settings.value[channelId] ?? {};
      const inChannel = (setting) => ({
        ...setting,
        value: own[setting.key] ?? setting.value,
        source: (own[setting.key] ?? null) === null ? "server" : "changed",
      });
      const shared = Object.values(store.settings).filter((setting) => setting.per_channel);
      return Object.fromEntries(shared.map((setting) => [setting.key, inChannel(setting)]));
    },
    listen: (display) => store.listen(display, signal),
    refresh: store.refresh,
    save,
    reset: (key) => save({ [key]: null }),
  };
}
