// Buttons that make the bot act now, and what came of each press.

import { api, latestOnly } from "../api.js";
import { keepCurrent } from "../current.js";
import { el, fill, update } from "../dom.js";
import { clockTime, count, number, words } from "../format.js";
import { healthBadge, mood, PAUSES, stateBadges } from "../guild.js";
import { actionButton, badge, button, card, choice, report, row, statusLine } from "../parts.js";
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
const REASONS = { done: "Done", shadow: "Shadow mode, nothing posted" };
const TONES = { done: "good", shadow: "accent" };
const CONFIRM_ABOVE = 25; // servers
const PRESSES_KEPT = 8;

// Kept across views, so that a slow outcome is still there on coming back.
const presses = el("ol.entries", { "aria-label": "Outcomes", "aria-live": "polite" });
const inFull = new Map(); // every server that a round did not succeed in, by the round's id

export function actions(page) {
  const about = "Make the bot act now, in one server or in all of them.";
  return perServer(page, { title: "Actions", about, offerAll: true }, show);
}

async function show({ body, guildId, name, total, signal }) {
  const { moods } = await api("overview", { signal });
  const [state, rounds] = [el("span.inline", !guildId && count(total, "server")), el("ol.entries")];
  const refusal = statusLine();
  const outcomes = guildId ? presses : rounds;
  const refresh = latestOnly(
    (until = signal) => api(guildId ? `guilds/${guildId}` : "rounds", { signal: until }),
    (now) => (guildId ? update(state, stateOf(now)) : update(rounds, now.rounds.map(roundEntry))),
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
    actionButton(LABELS[action], () => press(action, fields()), kind);
  const moodChoice = choice(
    { "aria-label": "Mood" },
    Object.entries(moods).map(([key, emoji]) => [key, `${emoji} ${words(key)}`]),
  );
  const pauseChoice = choice({ "aria-label": "Length of the pause" }, PAUSES);
  const controls = el(
    "section.card",
    el("div.card-head", el("h2", el("bdi", name)), state),
    row("React", "Picks a recent message and an emoji for it.", act("react", undefined, "primary")),
    row(
      "Speak",
      "Opens a topic, or shares a post from the server's feeds.",
      act("speak"),
      act("share"),
    ),
    row(
      "Mood",
      "Holds for at least an hour.",
      moodChoice,
      act("mood", () => ({ mood: moodChoice.value })),
    ),
    row("Sleep", "Silent until you wake the bot.", act("sleep"), act("wake")),
    row(
      "Pause",
      "Stops at once.",
      pauseChoice,
      act("pause", () => ({ minutes: Number(pauseChoice.value) })),
      act("resume"),
    ),
  );
  const onTrouble = (why) => why && guildId && update(state, el("span.bad", why));
  await keepCurrent(signal, 1, refresh, onTrouble);
  const nothing = el("p.muted.until-filled", "Press a button, and what came of it appears here.");
  fill(body, el("div.split", controls, card("Outcomes", refusal, outcomes, nothing)));
}

const stateOf = (guild) =>
  guild.status && guild.reachable
    ? [mood(guild.status), stateBadges(guild.status)]
    : healthBadge(guild);

async function track(request, title) {
  const entry = el("li");
  const time = clockTime(Date.now());
  const tell = (mark, text) =>
    fill(entry, el("div.entry-head", el("b", title), mark), el("p.muted", `${time} · ${text}`));
  tell(badge("Working"), "Waiting for the outcome…");
  presses.prepend(entry);
  presses.children[PRESSES_KEPT]?.remove();
  try {
    const { shadow, message } = await request;
    tell(shadow ? badge(REASONS.shadow, "accent") : badge("Done", "good"), message);
  } catch (error) {
    tell(badge("Not done", "warn"), error.message);
  }
}

function roundEntry(round) {
  const unfinished = round.state === "waiting" || round.state === "running";
  const stop = () => api(`rounds/${round.id}`, { method: "DELETE" }).catch(() => {});
  const unasked = round.total - round.answered - round.under_way;
  const names = { ...round.rules, ...REASONS };
  const counts = [
    Object.entries(round.counts).map(([reason, amount]) =>
      badge(`${names[reason]}: ${number(amount)}`, TONES[reason] ?? "warn"),
    ),
    round.under_way > 0 && badge(`Under way: ${number(round.under_way)}`),
    round.state === "stopped" && unasked > 0 && badge(`Never asked: ${number(unasked)}`),
  ];
  const latestDone = round.latest.filter(({ reason }) => reason === "done").slice(0, 3);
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
    latestDone.map(result),
    notDone(round),
  );
}

const result = ({ guild_id: id, name, message }) =>
  el("p.muted", el("a", { href: `#/servers/${id}` }, el("bdi", name)), `: ${message}`);

/** The list of rounds names only some servers for each reason, and the rest come on request. */
function notDone(round) {
  const named = Object.values(inFull.get(round.id) ?? round.not_done).flat();
  const unnamed = round.answered - (round.counts.done ?? 0) - named.length;
  const showAll = async () =>
    inFull.set(round.id, (await api(`rounds/${round.id}`)).round.not_done);
  const more = `Show ${number(unnamed)} more`;
  return (
    named.length > 0 && [
      el("h3", "Not done in"),
      el(
        "div.not-done",
        { tabindex: 0, role: "group", "aria-label": "Not done in" },
        named.map(result),
      ),
      unnamed > 0 && button(more, showAll, "small", { id: `more-${round.id}` }),
    ]
  );
}
