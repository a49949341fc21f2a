// One server: its state, its day and its actor.

import { api, poll } from "../api.js";
import { chart } from "../chart.js";
import { el, update } from "../dom.js";
import { duration, number } from "../format.js";
import { avatar, budget, healthBadge, mood, stateBadges, timers } from "../guild.js";
import { badge, card, empty, heading } from "../parts.js";
import { remember } from "../picker.js";

export async function server({ root, guildId, signal }) {
  await poll(signal, 2, async () => {
    const guild = await api(`guilds/${guildId}`, { signal });
    const links = ["Actions", "Decisions", "Settings"].map((view) =>
      el("a.button", { id: `to-${view}`, href: `#/${view.toLowerCase()}/${guildId}` }, view),
    );
    const title = el("span.named", avatar(guild.name), el("bdi", guild.name));
    update(
      root,
      heading(title, `Server ${guild.id}`, links),
      guild.status ? details(guild) : silent(guild),
    );
  });
  remember(guildId);
}

const tile = (title, value, note) =>
  el("div.card.tile", el("h2", title), el("div.value", value), el("p.muted", note));
const facts = (rows) =>
  el(
    "dl.facts",
    rows.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );

function details(guild) {
  const { status } = guild;
  const channels = status.channels.map(({ name, mode }) => [
    `#${name}`,
    mode === "full" ? badge("Reacts and talks", "accent") : badge("Only reacts"),
  ]);
  const enable = el("a", { id: "enable", href: `#/settings/${guild.id}` }, "Enable one");
  return [
    el(
      "div.columns",
      tile("State", stateBadges(status), status.state_detail),
      tile("Mood", mood(status), `As ${status.persona}`),
      tile("Budget left", budget(status), "Unprompted messages in 24 hours"),
    ),
    card("Last 24 hours", chart(status.activity)),
    el(
      "div.columns",
      card(
        "Channels",
        channels.length
          ? facts(channels)
          : el("p.muted", "None, so it only answers mentions. ", enable, "."),
      ),
      card(
        "Next timers",
        facts(timers(status).map(([name, left]) => [name, `in ${duration(left)}`])),
      ),
      actorCard(guild),
    ),
  ];
}

const actorCard = (guild) =>
  card(
    "Actor",
    facts([
      ["Health", healthBadge(guild)],
      ["Restarts", number(guild.actor.restarts)],
      ["Unread mail", number(guild.actor.backlog)],
      ["Shed under load", number(guild.actor.shed)],
    ]),
  );

const silent = (guild) => [
  el(
    "div.card",
    empty("warning", "Its actor gives no status", "Look for this server's id in the host's log."),
  ),
  actorCard(guild),
];
