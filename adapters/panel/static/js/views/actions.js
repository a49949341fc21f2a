// Buttons that make it act now, and what came of each press.

import { api, latestOnly, poll } from "../api.js";
import { el, fill, update } from "../dom.js";
import { clockTime, count, number, words } from "../format.js";
import { mood, stateBadges } from "../guild.js";
import { badge, button, card, report, statusLine } from "../parts.js";
import { perServer } from "../picker.js";

const LABELS = {
  react: "React to Message",
  speak: "Speak Now",
  share: "Share a Post",
  mood: "Set Mood",
  sleep: "Sleep",
  wake: "Wake",
  pause: "Pause",
  resume: "Resume",
};
const PAUSES = { 15: "15 minutes", 60: "1 hour", 480: "8 hours", 1440: "1 day", 10080: "1 week" };
const CONFIRM_ABOVE = 25; // servers
const PRESSES_KEPT = 8;

// Kept across views, so that a slow outcome is still there on coming back.
const presses = el("ol.entries", { "aria-label": "Outcomes", "aria-live": "polite" });

export function actions(page) {
  const about = "Make it act now, in one server or in all of them.";
  return perServer(page, { title: "Actions", about, offerAll: true }, show);
}

async function show({ body, guildId, name, total, signal }) {
  const { moods } = await api("overview", { signal });
  const [state, rounds] = [el("span.inline", !guildId && count(total, "server")), el("ol.entries")];
  const refusal = statusLine();
  const outcomes = guildId ? presses : rounds;
  const refresh = latestOnly(
    () => api(guildId ? `guilds/${guildId}` : "rounds", { signal }),
    ({ status, rounds: all }) => {
      if (guildId) update(state, status && [mood(status), stateBadges(status)]);
      else update(rounds, all.map(roundEntry));
    },
  );

  async function press(action, fields) {
    const many = !guildId && total > CONFIRM_ABOVE;
    if (many && !confirm(`${LABELS[action]} in all ${number(total)} servers?`)) return;
    const json = { ...fields, guild_id: guildId || null };
    const request = api(`actions/${action}`, { method: "POST", json });
    await (guildId ? track(request, `${LABELS[action]} · ${name}`) : report(refusal, request, ""));
    await refresh().catch(() => {});
    // On a phone the outcomes are below the buttons.
    (refusal.textContent ? refusal : outcomes.firstChild)?.scrollIntoView({ block: "nearest" });
  }

  const act = (action, fields = () => ({}), kind = "plain") =>
    button(LABELS[action], () => press(action, fields()), kind);
  const moodChoice = choice(
    "Mood",
    Object.entries(moods).map(([key, emoji]) => [key, `${emoji} ${words(key)}`]),
  );
  const pauseChoice = choice("Length of the pause", Object.entries(PAUSES));
  const controls = el(
    "section.card",
    el("div.card-head", el("h2", el("bdi", name)), state),
    row("React", "Picks a recent message and an emoji for it.", act("react", undefined, "primary")),
    row("Speak", "Opens a topic, or shares from its feeds.", act("speak"), act("share")),
    row(
      "Mood",
      "Holds for at least an hour.",
      moodChoice,
      act("mood", () => ({ mood: moodChoice.value })),
    ),
    row("Sleep", "Silent until it is woken.", act("sleep"), act("wake")),
    row(
      "Pause",
      "Stops at once.",
      pauseChoice,
      act("pause", () => ({ minutes: Number(pauseChoice.value) })),
      act("resume"),
    ),
  );
  await poll(signal, 1, refresh);
  const nothing = el("p.muted.until-filled", "Press a button, and what came of it appears here.");
  fill(body, el("div.split", controls, card("Outcomes", refusal, outcomes, nothing)));
}

const row = (title, about, ...controls) =>
  el("div.row", el("div", el("h3", title), el("p.muted", about)), el("div.inline", controls));

const choice = (label, options) =>
  el(
    "select",
    { "aria-label": label },
    options.map(([value, text]) => el("option", { value }, text)),
  );

async function track(request, title) {
  const entry = el("li");
  const time = clockTime(Date.now());
  const tell = (mark, text) =>
    fill(entry, el("div.entry-head", el("b", title), mark), el("p.muted", `${time} · ${text}`));
  tell(badge("Working"), "Waiting for the outcome…");
  presses.prepend(entry);
  presses.children[PRESSES_KEPT]?.remove();
  try {
    tell(badge("Done", "good"), (await request).message);
  } catch (error) {
    tell(badge("Not done", "warn"), error.message);
  }
}

function roundEntry(round) {
  const unfinished = round.state === "waiting" || round.state === "running";
  const stop = () => api(`rounds/${round.id}`, { method: "DELETE" });
  const counts = Object.entries(round.counts).map(([reason, amount]) =>
    badge(`${words(reason)}: ${number(amount)}`, reason === "done" ? "good" : "warn"),
  );
  return el(
    "li",
    el(
      "div.entry-head",
      el("b", `${LABELS[round.action]} · All Servers`),
      unfinished
        ? button("Stop", stop, "small", { id: `stop-${round.id}` })
        : badge(words(round.state)),
    ),
    unfinished &&
      el("progress", { value: round.answered, max: round.total || 1, "aria-label": "Progress" }),
    el(
      "div.inline",
      el("span.muted", `${number(round.answered)} of ${count(round.total, "server")}`),
      counts,
    ),
    round.latest
      .slice(0, 3)
      .map(({ name, message }) => el("p.muted", el("bdi", name), `: ${message}`)),
  );
}
