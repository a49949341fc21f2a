// How a server's facts are shown, in the list and on its own page.

import { el } from "./dom.js";
import { words } from "./format.js";
import { badge } from "./parts.js";

const TINTS = 6;
const STATE_TONES = { awake: "good", asleep: "plain", paused: "warn" };
const HEALTH_TONES = { running: "good", restarting: "warn", parked: "bad" };
const HEALTH = { running: "Running", restarting: "Restarting", parked: "Stopped after crashes" };
const TIMERS = {
  autonomous_reaction: "Reaction",
  autonomous_speaking: "Speaking",
  conversation_check: "Conversation",
  mood_rotation: "Mood",
};

export const MODES = {
  full: "Reacts and talks",
  "react-only": "Only reacts",
  "talk-only": "Only talks",
  off: "Only answers mentions",
  silent: "Silent",
};
export const PAUSES = [
  [15, "15 minutes"],
  [60, "1 hour"],
  [480, "8 hours"],
  [1440, "1 day"],
  [10080, "1 week"],
];

/** Pairs of a channel's id and its name, with the id too if two channels have one name. */
export function channelLabels(channels) {
  const byName = Map.groupBy(channels, ({ name }) => name);
  return channels.map(({ id, name }) => [
    id,
    byName.get(name).length > 1 ? `#${name} (${id})` : `#${name}`,
  ]);
}

export const visibleChannels = (guild) =>
  channelLabels(guild.channels.filter(({ visible }) => visible));

export function avatar(name) {
  const letters = [...name.trim()];
  const tint = letters.reduce((total, letter) => total + letter.codePointAt(0), 0) % TINTS;
  return el(`span.avatar.tint-${tint}`, { "aria-hidden": "true" }, letters[0]?.toUpperCase());
}

export const mood = (status) => `${status.mood_emoji} ${words(status.mood)}`;

export const stateBadges = (status) => [
  badge(words(status.state), STATE_TONES[status.state]),
  status.shadow && badge("Shadow", "accent"),
];

export function healthBadge({ actor, status, reachable }) {
  if (actor.health === "running" && !status) return badge("Not answering", "warn");
  if (actor.health === "running" && !reachable) return badge("Cut off from Discord", "bad");
  return badge(HEALTH[actor.health], HEALTH_TONES[actor.health]);
}

export const budget = (status) =>
  el(
    "span.budget",
    `${status.budget_left} of ${status.chattiness}`,
    el("progress", {
      value: status.budget_left,
      max: status.chattiness || 1,
      "aria-hidden": "true",
    }),
  );

/** Pairs of a label and the seconds to go, soonest first. */
export const timers = (status) =>
  Object.entries(status.timers)
    .map(([name, seconds]) => [TIMERS[name] ?? words(name), seconds])
    .sort((one, other) => one[1] - other[1]);
