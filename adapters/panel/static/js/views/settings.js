// Every setting of one server.

import { api } from "../api.js";
import { troubleNotice } from "../current.js";
import { el, fill } from "../dom.js";
import { words } from "../format.js";
import { channelLabels } from "../guild.js";
import { actionButton, card, report, row, statusLine, withStatus } from "../parts.js";
import { perServer } from "../picker.js";
import { settingRow } from "../setting-row.js";
import { loadSettings } from "../store.js";
import { CHANNEL_KEYS, channelModes, oneChannel } from "./channels.js";

const ELSEWHERE = [...CHANNEL_KEYS, "persona", "feeds"];
const LIVELINESS = ["quiet", "normal", "lively"];
// The first match counts, so a setting added later is never left out.
const GROUPS = {
  Reactions: /reaction|emoji|unsure/,
  Speaking: /chattiness|topics|repl|follow_ups|blocked|engage/,
  "Memory and pictures": /memory|pictures/,
  Members: /ignored|bridges/,
  "Mood, nickname and sleep": /mood|nickname|sleep|zone/,
  "Someone in danger": /danger/,
  Other: /./,
};

export function settings(page) {
  const about = "A change applies at once, is stored, and wins over the settings file.";
  return perServer(page, { title: "Settings", about }, show);
}

async function show({ body, guildId, name, signal }) {
  const notice = troubleNotice();
  const [store, guild] = await Promise.all([
    loadSettings(`guilds/${guildId}`, signal, notice.onTrouble),
    api(`guilds/${guildId}`, { signal }),
  ]);
  const channels = channelLabels(guild.channels.filter(({ forum }) => !forum));
  const keys = Object.keys(store.settings).filter((key) => !ELSEWHERE.includes(key));
  const groupOf = (key) => Object.keys(GROUPS).find((title) => GROUPS[title].test(key));
  const groups = Object.keys(GROUPS).map((title) =>
    card(
      title,
      keys
        .filter((key) => groupOf(key) === title)
        .map((key) => settingRow(store, key, { channels })),
    ),
  );
  fill(
    body,
    notice.node,
    channelModes(store, guild),
    oneChannel(store, guild, signal),
    liveliness(store),
    groups,
    forgetting(guildId, name),
  );
}

function liveliness(store) {
  const status = statusLine();
  const presets = LIVELINESS.map((preset) =>
    actionButton(words(preset), () =>
      report(status, store.send("liveliness", { method: "PUT", json: { liveliness: preset } })),
    ),
  );
  const about = "Sets how often the bot reacts and speaks up, in the settings below.";
  return card("Liveliness", withStatus(row("Start from a preset", about, presets), status));
}

function forgetting(guildId, name) {
  const [path, status] = [`guilds/${guildId}/forget`, statusLine()];
  async function forget() {
    const preview = await api(path);
    const agreed = confirm(`${name}\n\n${preview.message}\n\nDelete all of that?`);
    return agreed ? api(path, { method: "POST" }) : { message: "Nothing was deleted." };
  }
  const about =
    "Deletes recent chat and all members' notes. It shows what will go, and asks first.";
  const start = actionButton("Forget…", () => report(status, forget()), "danger");
  return card("Forget", withStatus(row("Make the bot forget this server", about, start), status));
}
