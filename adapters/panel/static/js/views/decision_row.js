// One stored decision: when and where it was made, its rule, and what came of it.

import { el } from "../dom.js";
import { clockTime, emojiText, latency, words } from "../format.js";
import { badge, outsideLink } from "../parts.js";

const ACTIONS = {
  none: "Stay silent",
  join_conversation: "Join in",
  general: "Open a topic",
  engage_user: "Greet",
  share_post: "Share a post",
};
const OUTCOMES = {
  silent: ["Silent"],
  working: ["Working", "accent"],
  skipped: ["Skipped"],
  failed: ["Failed", "bad"],
  interrupted: ["Interrupted", "warn"],
};
const DAY = new Intl.DateTimeFormat([], { day: "numeric", month: "short", year: "numeric" });

export function decisionRow(row) {
  return el(
    "li",
    el(
      "time",
      { datetime: row.timestamp },
      el("span", clockTime(row.timestamp)),
      el("span.muted", DAY.format(new Date(row.timestamp))),
    ),
    el(
      "div.where",
      el("bdi", row.guild ?? `Server ${row.guild_id}`),
      row.channel_id && el("bdi.muted", row.channel ? `#${row.channel}` : "Unknown channel"),
      row.thread_id && el("span.muted", "in a thread"),
    ),
    el(
      "div.what",
      el("p.inline", title(row), link(row, "link", "Message"), link(row, "sent_link", "Bot's post")),
      el("p.muted.why", row.detail),
    ),
    el("div.outcome", outcome(row)),
  );
}

function title({ action, outcome: result, rule, trigger }) {
  if (!action) return el("b", rule);
  const isUnreacted = action === "react" && result === "skipped";
  const name = isUnreacted ? "No reaction" : (ACTIONS[action] ?? words(action));
  return [
    el("span", el("b", name), ` · ${rule}`),
    trigger === "timer" && el("span.muted", "on a timer"),
  ];
}

function link(row, field, text) {
  if (!row[field]) return null;
  const node = outsideLink(row[field], `${text} ↗`);
  node.id = `${field}-${row.guild_id}-${row.id}`; // which keeps its focus as new rows come
  return node;
}

function outcome(row) {
  if (row.outcome === "done")
    return [
      el("span.muted", latency(row.latency_ms)),
      row.shadow && badge("Shadow", "accent"),
      row.emoji ? el("span.emoji", emojiText(row.emoji)) : !row.shadow && badge("Sent", "good"),
    ];
  if (row.outcome) return badge(...OUTCOMES[row.outcome]);
  return row.level !== "info" && badge(words(row.level), row.level === "warning" ? "warn" : "bad");
}
