// The stored decisions, newest first, a page at a time.

import { api, latestOnly, poll } from "../api.js";
import { el, fill, update } from "../dom.js";
import { count } from "../format.js";
import { badge, button, empty } from "../parts.js";
import { perServer } from "../picker.js";
import { filterForm } from "./decision_filters.js";
import { decisionRow } from "./decision_row.js";

const ROWS = 25;
const WITHOUT_A_ROW = [
  "The message is in a channel that is not enabled, or that the bot cannot see.",
  "A bot or a webhook wrote it.",
  "Its author has opted out or is ignored, and did not mention the bot.",
  "The bot answered it by pointing to help. The panel keeps no record of who may be in danger.",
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
  let isLost = false;

  async function load() {
    const query = new URLSearchParams(form.values());
    query.set("per_page", ROWS);
    if (pages.length) query.set("before", pages.at(-1));
    try {
      return { query, ...(await api(`decisions?${query}`, { signal })) };
    } catch (error) {
      signal.throwIfAborted();
      return { error };
    }
  }

  function showPage({ error, query, ...answer }) {
    isLost = Boolean(error) && !(error.status < 500);
    form.showError(error?.status && error.message); // the banner reports an outage
    if (isLost) return update(light, badge("Reconnecting", "warn"));
    const rows = answer.decisions ?? [];
    nextPage = answer.older;
    newer.disabled = !pages.length;
    older.disabled = !nextPage;
    update(light, !error && stateBadge(frozen, pages.length));
    update(list, rows.map(decisionRow));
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
    poll(signal, 1, async () => (isLost || !(frozen || pages.length)) && refresh()),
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
