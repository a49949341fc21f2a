// The host's own settings. They hold for every server, and are read when the bot starts.

import { banner, troubleNotice } from "../current.js";
import { el, fill, update } from "../dom.js";
import { words } from "../format.js";
import { card, heading } from "../parts.js";
import { sourceBadge } from "../setting.js";
import { settingRow } from "../setting-row.js";
import { loadSettings } from "../store.js";

export async function host({ root, signal }) {
  const notice = troubleNotice();
  const store = await loadSettings("host", signal, notice.onTrouble);
  const settings = Object.values(store.settings);
  const changeable = settings.filter((setting) => setting.can_change);
  const waiting = el("div.notice", { role: "status" });

  function showWaiting() {
    const changed = Object.values(store.settings).filter((each) => each.value !== each.running);
    const until = changed.map(({ key, running }) => `${words(key)}: ${inWords(running)}`);
    const text = `Restart the bot to apply your changes. Until then it runs with ${until.join("; ")}.`;
    update(waiting, changed.length > 0 && banner(text));
  }

  store.listen(showWaiting);
  showWaiting();
  fill(
    root,
    heading("Host", "These hold for every server. A change takes effect at the next start."),
    notice.node,
    changeable.length > 0 &&
      card(
        "Set here",
        changeable.map(({ key }) => settingRow(store, key)),
        waiting,
      ),
    card(
      "Set in guildmate.toml or the environment",
      settings.filter((setting) => !setting.can_change).map(fixedRow),
    ),
  );
}

const fixedRow = ({ key, value, source, description, variable }) =>
  el(
    "div.row",
    el(
      "div",
      el("div.inline", el("h3", words(key)), sourceBadge(source)),
      el("p.muted", description),
      el("p.muted", el("code", key), " or ", el("code", variable)),
    ),
    el("b", inWords(value)),
  );

function inWords(value) {
  if (typeof value === "boolean") return value ? "On" : "Off";
  return value ?? "Not set";
}
