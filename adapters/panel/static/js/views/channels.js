// The settings of single channels: each one's mode, and what one has in place of the server's.

import { api } from "../api.js";
import { keepCurrent } from "../current.js";
import { el, fill, update } from "../dom.js";
import { duration } from "../format.js";
import { channelLabels, MODES, PAUSES, visibleChannels } from "../guild.js";
import { actionButton, choice, report, row, statusLine, withStatus } from "../parts.js";
import { settingRow } from "../setting-row.js";
import { editor } from "../setting.js";
import { channelSettings } from "../store.js";

// A channel that is in several lists has the mode of the last.
const MODE_KEYS = {
  full: "channels",
  "react-only": "react_only_channels",
  "talk-only": "talk_only_channels",
  silent: "silent_channels",
};
export const CHANNEL_KEYS = [...Object.values(MODE_KEYS), "channel_settings"];
const LABELS = { reaction_probability: "Reaction rate here", chattiness: "Chattiness here" };

export function channelModes(store, guild) {
  const modeOf = (id) =>
    Object.keys(MODE_KEYS).findLast((mode) => store.settings[MODE_KEYS[mode]].value.includes(id));
  const listed = guild.channels.filter(({ id, visible }) => visible || modeOf(id));
  const channels = channelLabels(listed).map(([id, label]) => {
    const onchange = ({ target: { value: mode } }) =>
      apply(() => store.send(`channels/${id}`, { method: "PUT", json: { mode } }));
    const select = choice({ id: `channel-${id}`, onchange }, Object.entries(MODES));
    return { id, label, select };
  });
  const { source, status, apply } = editor(store, Object.values(MODE_KEYS), {
    label: "channels",
    warning: () => "Reset every channel? What you chose for each will be lost.",
    display() {
      for (const { id, select } of channels) {
        const mode = modeOf(id) ?? "off";
        if (select.value !== mode) select.value = mode;
      }
    },
  });
  const rows = channels.map(({ label, select }) =>
    el("li", el("label", { for: select.id }, label), select),
  );
  const about =
    "Where the bot only answers mentions, it reads nothing else. " +
    "Where it is silent, it ignores mentions too.";
  return el(
    "section.card",
    el("div.card-head", el("h2", "Channels"), source),
    el("p.muted", about),
    el("ul.channels", rows),
    status,
  );
}

export function oneChannel(store, guild, signal) {
  const channels = visibleChannels(guild);
  if (!channels.length) return null;
  const select = choice({ "aria-label": "Channel", onchange: show }, channels);
  const [rows, summary] = [el("div"), el("p.muted.intro")];
  let leaving = new AbortController();

  function show() {
    leaving.abort();
    leaving = new AbortController();
    const until = AbortSignal.any([signal, leaving.signal]);
    const own = channelSettings(store, select.value, until);
    const keys = Object.keys(own.settings).filter((key) => key !== "persona");
    fill(
      rows,
      keys.map((key) => settingRow(own, key, { id: `here-${key}`, label: LABELS[key] })),
      personaRow(own, guild.id, select.value),
      pauseRow(guild.id, select.value, until),
    );
  }

  function summarise() {
    const own = store.settings.channel_settings.value;
    const names = channels.flatMap(([id, name]) => (own[id] ? name : []));
    const which = names.length ? `These have some now: ${names.join(", ")}.` : "None has any now.";
    update(summary, `A channel can have values of its own, in place of the server's. ${which}`);
  }

  store.listen(summarise);
  summarise();
  show();
  return el(
    "section.card.one-channel",
    { "data-settings": "channel_settings" },
    el("div.card-head", el("h2", "One channel"), select),
    summary,
    rows,
  );
}

function personaRow(own, guildId, channelId) {
  const about = el("span", { "data-settings": "persona" });
  function display() {
    const { value, source } = own.settings.persona;
    update(about, `${value.name}, ${source === "server" ? "as in the server" : "only here"}`);
  }
  own.listen(display);
  display();
  const href = `#/persona/${guildId}/${channelId}`;
  return row("Persona here", about, el("a.button", { href }, "Edit"));
}

function pauseRow(guildId, channelId, signal) {
  const [about, status] = [el("span"), statusLine()];
  const length = choice({ "aria-label": "Length of the pause" }, PAUSES);

  async function refresh(until) {
    const guild = await api(`guilds/${guildId}`, { signal: until });
    const left = guild.status?.channels.find(({ id }) => id === channelId)?.paused_for;
    update(
      about,
      left ? `Paused for another ${duration(left)}.` : "Stops the bot in this channel.",
    );
  }

  async function act(action, fields) {
    const json = { guild_id: guildId, channel_id: channelId, ...fields };
    if (await report(status, api(`actions/${action}`, { method: "POST", json })))
      await refresh(signal).catch(() => {});
  }

  const onTrouble = (why) => why && update(about, "Not known just now.");
  keepCurrent(signal, 5, refresh, onTrouble).catch((error) => onTrouble(error.message));
  return withStatus(
    row(
      "Pause here",
      about,
      length,
      actionButton("Pause", () => act("pause", { minutes: Number(length.value) })),
      actionButton("Resume", () => act("resume")),
    ),
    status,
  );
}
