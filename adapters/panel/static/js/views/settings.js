// Every setting of one server. Values go to the bot as typed, and its own model checks them.

import { api } from "../api.js";
import { el, fill } from "../dom.js";
import { percent, words } from "../format.js";
import { card } from "../parts.js";
import { perServer } from "../picker.js";
import { editor, loadSettings } from "../setting.js";

const CHANNEL_KEYS = ["channels", "react_only_channels"];
const ELSEWHERE = [...CHANNEL_KEYS, "persona", "feeds"];
const MODES = { full: "Reacts and talks", "react-only": "Only reacts", off: "Off" };
const REPLY_LENGTHS = ["short", "medium", "long"];
// The first match counts, so a setting added later is never left out.
const GROUPS = {
  Reactions: /reaction|emoji|unsure/,
  Speaking: /chattiness|repl|follow_ups|blocked|engage/,
  "Mood, nickname and sleep": /mood|nickname|sleep|zone/,
  "Someone in danger": /danger/,
  Other: /./,
};

export function settings(page) {
  const about = "A change applies at once, is stored, and wins over the settings file.";
  return perServer(page, { title: "Settings", about }, show);
}

async function show({ body, guildId, signal }) {
  const [store, guild] = await Promise.all([
    loadSettings(guildId, signal),
    api(`guilds/${guildId}`, { signal }),
  ]);
  const keys = Object.keys(store.settings).filter((key) => !ELSEWHERE.includes(key));
  const groupOf = (key) => Object.keys(GROUPS).find((title) => GROUPS[title].test(key));
  const groups = Object.keys(GROUPS).map((title) =>
    card(
      title,
      keys.filter((key) => groupOf(key) === title).map((key) => settingRow(store, key)),
    ),
  );
  fill(body, channelCard(store, guild.channels), groups);
}

function channelCard(store, channels) {
  const selects = channels.map(({ id }) => {
    const onchange = ({ target }) =>
      apply(store.send(`channels/${id}`, { method: "PUT", json: { mode: target.value } }));
    const options = Object.entries(MODES).map(([value, text]) => el("option", { value }, text));
    return el("select", { id: `channel-${id}`, onchange }, options);
  });
  const { source, status, apply } = editor(store, CHANNEL_KEYS, "channels", () => {
    const [full, reactOnly] = CHANNEL_KEYS.map((key) => store.settings[key].value);
    channels.forEach(({ id }, index) => {
      selects[index].value = reactOnly.includes(id)
        ? "react-only"
        : full.includes(id)
          ? "full"
          : "off";
    });
  });
  const rows = channels.map(({ id, name }, index) =>
    el("li", el("label", { for: `channel-${id}` }, `#${name}`), selects[index]),
  );
  return el(
    "section.card",
    el("div.card-head", el("h2", "Channels"), source),
    el("p.muted", "Where it is off, it reads nothing and only answers a direct mention."),
    el("ul.channels", rows),
    status,
  );
}

function settingRow(store, key) {
  const { input, beside, read, write } = control(store.settings[key]);
  const { source, status, apply } = editor(store, [key], words(key), () => {
    write(store.settings[key].value);
    input.ariaInvalid = null;
  });
  input.id = key;
  status.id = `${key}-status`;
  input.setAttribute("aria-describedby", `${key}-about ${status.id}`);
  input.addEventListener("change", async () => {
    if (!(await apply(store.save({ [key]: read() })))) input.ariaInvalid = "true";
  });
  const about = el("p.muted", { id: `${key}-about` }, store.settings[key].description);
  return el(
    "div.row",
    el("div", el("div.inline", el("label", { for: key }, words(key)), source), about),
    el("div.control", input, beside),
    status,
  );
}

function control({ key, type }) {
  if (type === "boolean") {
    const input = el("input.switch", { type: "checkbox" });
    return { input, read: () => input.checked, write: (value) => (input.checked = value) };
  }
  if (key.endsWith("probability")) {
    const input = el("input", {
      type: "range",
      min: 0,
      max: 1,
      step: 0.01,
      oninput: () => write(input.value),
    });
    const beside = el("span.share", { "aria-hidden": "true" });
    const write = (value) => {
      input.value = value;
      input.ariaValueText = percent(value);
      fill(beside, percent(value));
    };
    return { input, beside, write, read: () => Number(input.value) };
  }
  if (key === "reply_length") {
    const options = REPLY_LENGTHS.map((value) => el("option", { value }, words(value)));
    const input = el("select", options);
    return { input, read: () => input.value, write: (value) => (input.value = value) };
  }
  if (key === "danger_message" || key === "danger_follow_up") {
    const input = el("textarea", { rows: 6 });
    return { input, read: () => input.value, write: (value) => (input.value = value) };
  }
  const numeric = type === "number" || type === "integer";
  const input = el(numeric ? "input.short" : "input", {
    inputmode: numeric && "decimal",
    placeholder: !numeric && "None",
    autocomplete: "off",
  });
  const between = key === "blocked_words" ? ", " : " "; // a phrase has spaces of its own
  const write = (value) => (input.value = asTyped(value, between));
  return { input, write, read: () => input.value };
}

function asTyped(value, between) {
  if (Array.isArray(value)) return value.join(between);
  if (value instanceof Object)
    return Object.entries(value)
      .map((pair) => pair.join("="))
      .join("; ");
  return value ?? "";
}
