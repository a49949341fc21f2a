// Decisions as they are made, each with its reason and, once known, its outcome.

import { watch } from "../api.js";
import { el, fill } from "../dom.js";
import { clockTime, emojiText, latency, words } from "../format.js";
import { badge, button, empty } from "../parts.js";
import { perServer } from "../picker.js";

const ROWS_KEPT = 200;
const ACTIONS = { none: "Stay silent", general: "Open a topic", engage_user: "Greet" };
const TRIGGERS = {
  message: "on a message",
  timer: "on a timer",
  presence: "on presence",
  manual: "by request",
};

export function decisions(page) {
  const about = "What it decides and why, as it happens. Message text is never shown.";
  return perServer(page, { title: "Decisions", about, offerAll: true }, show);
}

function show({ body, guildId, signal }) {
  const [list, light] = [
    el("ol.decisions", { "aria-label": "Decisions" }),
    el("span", { role: "status" }),
  ];
  const quiet = el("input.switch", { type: "checkbox", checked: true, onchange: connect });
  const freeze = button("Freeze", toggleFreeze, "small");
  let listening = null;

  function connect() {
    listening?.abort();
    listening = new AbortController();
    fill(freeze, "Freeze");
    watch(AbortSignal.any([signal, listening.signal]), guildId, {
      onEvent: (event) => (quiet.checked || !isSilence(event)) && add(list, event),
      onLost: () => fill(light, badge("Reconnecting", "warn")),
      onOpen() {
        fill(list);
        fill(light, badge("Live", "good"));
      },
    });
  }

  function toggleFreeze() {
    if (listening.signal.aborted) return connect();
    listening.abort();
    fill(freeze, "Go live");
    return fill(light, badge("Frozen"));
  }

  const nothing = empty(
    "decisions",
    "Nothing yet",
    "Decisions appear here when people talk or a timer runs.",
  );
  nothing.classList.add("until-filled");
  const tools = el("div.inline", el("label.inline", quiet, "Show silences"), freeze);
  fill(body, el("section.card", el("div.card-head", light, tools), list, nothing));
  connect();
}

const isSilence = (event) =>
  event.action === "none" || (event.event.endsWith(".skipped") && !event.decision_id);

function add(list, event) {
  const id = event.decision_id && `decision-${event.decision_id}`;
  const decided = id && event.event !== "decision" && document.getElementById(id);
  if (decided) {
    fill(decided.querySelector(".outcome"), outcome(event));
    if (event.detail) decided.querySelector(".why").append(` ${event.detail}`);
    return;
  }
  list.prepend(row(event, id));
  list.children[ROWS_KEPT]?.remove();
}

function row(event, id) {
  const what = event.action ? (ACTIONS[event.action] ?? words(event.action)) : words(event.event);
  const rule = event.action && event.reason && el("code", event.reason);
  const other = event.action ? "" : words(event.mood ?? event.reason ?? "");
  return el(
    "li",
    { id },
    el("time.muted", { datetime: event.timestamp }, clockTime(event.timestamp)),
    el(
      "div.where",
      el("bdi", event.guild ?? event.guild_id),
      event.channel && el("bdi.muted", `#${event.channel}`),
    ),
    el(
      "div.what",
      el("p.inline", el("b", what), el("span.muted", TRIGGERS[event.trigger]), rule),
      el("p.muted.why", event.detail ?? other),
    ),
    el("div.outcome", outcome(event)),
  );
}

function outcome(event) {
  const took = [
    el("span.muted", latency(event.latency_ms ?? 0)),
    event.shadow && badge("Shadow", "accent"),
  ];
  if (event.event === "reaction.added") return [took, el("span.emoji", emojiText(event.emoji))];
  if (event.event === "message.sent") return [took, badge("Sent", "good")];
  if (event.event === "decision")
    return event.action === "none" ? badge("Silent") : badge("Working", "accent");
  if (event.event.endsWith(".skipped")) return badge("Skipped");
  return (
    event.level !== "info" && badge(words(event.level), event.level === "warning" ? "warn" : "bad")
  );
}
