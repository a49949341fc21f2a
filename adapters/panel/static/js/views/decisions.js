// The stored decisions, newest first: their filters, their pages and the search for a message.

import { api, latestOnly, poll } from "../api.js";
import { el, fill, update } from "../dom.js";
import { count } from "../format.js";
import { badge, button, empty } from "../parts.js";
import { perServer } from "../picker.js";
import { decisionRow } from "./decision_row.js";

const WITHOUT_A_ROW = [
  "The message is in a channel that is not enabled, or that the bot cannot see.",
  "A bot or a webhook wrote it.",
  "Its author has opted out or is ignored, and did not mention the bot.",
  "The message came in a flood of messages, or while the bot was offline.",
  "The message is old. In a busy server, the rows of messages that were not meant for the bot go first.",
  "An admin has used /guildmate forget since.",
];

export function decisions(page) {
  const about = "What the bot did or left undone, and why. Members' names and words are never shown.";
  return perServer(page, { title: "Decisions", about, offerAll: true }, show);
}

async function show({ body, guildId, signal }) {
  const list = el("ol.decisions", { "aria-label": "Decisions" });
  const [light, nothing, kept] = [el("span", { role: "status" }), el("div"), el("p.muted")];
  const freeze = button("Freeze", toggleFreeze, "small");
  const newer = button("Newer", () => turnTo(pages.slice(0, -1)), "small");
  const older = button("Older", () => turnTo([...pages, nextPage]), "small");
  const form = filterForm(guildId, () => turnTo([]));
  const note = withoutARow();
  let pages = []; // where each page after the first begins, up to the one that is shown
  let nextPage = null;
  let frozen = false;

  async function load() {
    const query = new URLSearchParams(form.values());
    if (pages.length) query.set("before", pages.at(-1));
    try {
      return { query, ...(await api(`decisions?${query}`, { signal })) };
    } catch (error) {
      signal.throwIfAborted();
      return { error };
    }
  }

  function showPage({ error, query, ...answer }) {
    const isRefused = error?.status < 500;
    form.showError(isRefused && error.message);
    if (error && !isRefused) return update(light, badge("Reconnecting", "warn"));
    const rows = answer.decisions ?? [];
    nextPage = answer.older;
    newer.disabled = !pages.length;
    older.disabled = !nextPage;
    update(light, !error && stateBadge(frozen, pages.length));
    update(
      list,
      rows.map((row) => decisionRow(row, !guildId)),
    );
    update(nothing, !error && !rows.length && nothingFound(query));
    if (error) return null;
    form.offerRules(answer.rules);
    return update(kept, keptFor(answer.stored_days));
  }

  const refresh = latestOnly(load, showPage);

  async function turnTo(wanted) {
    pages = wanted;
    older.disabled = true; // until it is known where the page after this one begins
    await refresh().catch(() => {});
    if (form.values().message && !list.children.length && nothing.children.length) note.open = true;
    if (body.getBoundingClientRect().top < 0) body.scrollIntoView();
  }

  function toggleFreeze() {
    frozen = !frozen;
    fill(freeze, frozen ? "Go live" : "Freeze");
    return frozen ? update(light, stateBadge(frozen, pages.length)) : turnTo([]);
  }

  const [guild] = await Promise.all([
    guildId && api(`guilds/${guildId}`, { signal }),
    poll(signal, 1, async () => frozen || pages.length || refresh()),
  ]);
  form.offerChannels(guild ? guild.channels : []);
  const paging = el("nav.inline", { "aria-label": "Pages" }, newer, older);
  fill(
    body,
    el(
      "section.card",
      form.node,
      el("div.card-head", light, el("div.inline", form.routine, freeze)),
      list,
      nothing,
      el("div.card-head.list-foot", kept, paging),
      note,
    ),
  );
}

function filterForm(guildId, onchange) {
  const message = el("input", {
    type: "search",
    "aria-label": "Find a message",
    placeholder: "Paste a message's link or id",
    maxlength: 300,
    oninput() {
      channel.disabled = rule.disabled = routine.disabled = Boolean(message.value.trim());
      onchange();
    },
  });
  const channel = el("select", { "aria-label": "Channel", onchange });
  const rule = el("select", { "aria-label": "Rule", onchange });
  const routine = el("input.switch", { type: "checkbox", checked: true, onchange });
  const problem = el("p.bad", { role: "alert" });
  const options = (all, pairs) =>
    [["", all], ...pairs].map(([value, text]) => el("option", { value }, text));
  const rules = new Map(); // only grows, so that the chosen one stays

  function values() {
    // A message's rows are all shown, whatever the other filters would hide.
    const chosen = message.value.trim()
      ? { message: message.value.trim() }
      : { channel_id: channel.value, reason: rule.value, routine: routine.checked ? "" : "false" };
    return Object.fromEntries(
      Object.entries({ guild_id: guildId, ...chosen }).filter(([, value]) => value),
    );
  }

  function offerRules(offered) {
    const isKnown = Object.keys(offered).every((code) => rules.has(code));
    if (rule.length && (isKnown || document.activeElement === rule)) return;
    for (const [code, name] of Object.entries(offered)) rules.set(code, name);
    const chosen = rule.value;
    const sorted = [...rules].sort((one, other) => one[1].localeCompare(other[1]));
    fill(rule, options("All rules", sorted));
    rule.value = chosen;
  }

  function offerChannels(channels) {
    const pairs = channels.map(({ id, name }) => [id, `#${name}`]);
    fill(channel, options("All channels", pairs));
  }

  return {
    node: el("div.filters", { role: "search" }, message, guildId ? channel : null, rule, problem),
    routine: el("label.inline", routine, "Show routine silences"),
    showError: (text) => update(problem, text),
    values,
    offerRules,
    offerChannels,
  };
}

function stateBadge(frozen, pagesBack) {
  if (pagesBack) return badge(`Page ${pagesBack + 1}`);
  return frozen ? badge("Frozen") : badge("Live", "good");
}

function nothingFound(query) {
  if (query.has("message"))
    return empty("decisions", "No row for that message", "The possible reasons are listed below.");
  if (["channel_id", "reason", "routine", "before"].some((name) => query.has(name)))
    return empty("decisions", "Nothing matches", "Try another channel or rule.");
  return empty("decisions", "Nothing yet", "Decisions appear here when people talk.");
}

const keptFor = (days) =>
  days
    ? `Decisions are kept for up to ${count(days, "day")}.`
    : "These decisions are not stored, so a restart clears them.";

const withoutARow = () =>
  el(
    "details.without-a-row",
    el("summary", "Why a message may have no row"),
    el(
      "ul.muted",
      WITHOUT_A_ROW.map((reason) => el("li", reason)),
    ),
  );
