// One server: its state, its day and its health.

import { api } from "../api.js";
import { chart } from "../chart.js";
import { banner, keepCurrent } from "../current.js";
import { el, update } from "../dom.js";
import { duration, number } from "../format.js";
import {
  avatar,
  budget,
  channelLabels,
  healthBadge,
  MODES,
  mood,
  stateBadges,
  timers,
} from "../guild.js";
import { badge, card, empty, failure, heading } from "../parts.js";
import { remember } from "../picker.js";
import { loadStats, statsCard } from "./stats.js";

const VIEWS = ["Actions", "Decisions", "Settings", "Lore"];
const CUT_OFF = "Discord cannot be reached for this server, so the bot hears and posts nothing.";

export async function server({ root, guildId, signal }) {
  let name;
  const title = () => el("span.named", avatar(name), el("bdi", name));

  async function refresh(until) {
    const [guild, stats] = await Promise.all([
      api(`guilds/${guildId}`, { signal: until }),
      loadStats(guildId, until),
    ]);
    const links = VIEWS.map((view) =>
      el("a.button", { id: `to-${view}`, href: `#/${view.toLowerCase()}/${guildId}` }, view),
    );
    name = guild.name;
    update(
      root,
      heading(title(), `Server ${guildId}`, links),
      !guild.reachable && banner(CUT_OFF),
      guild.status ? details(guild, stats) : silent(guild),
    );
  }

  const onTrouble = (why) =>
    why && update(root, heading(title(), `Server ${guildId}`), el("div.card", failure(why)));
  await keepCurrent(signal, 2, refresh, onTrouble);
  remember(guildId);
}

const tile = (title, value, note) =>
  el("div.card.tile", el("h2", title), el("div.value", value), el("p.muted", note));
const facts = (rows) =>
  el(
    "dl.facts",
    rows.map(([name, value]) => el("div", el("dt", name), el("dd", value))),
  );

function details(guild, stats) {
  const { status } = guild;
  const labels = new Map(channelLabels(guild.channels));
  const channels = status.channels.map((channel) => [
    labels.get(channel.id),
    channelState(channel),
  ]);
  const enable = el("a", { id: "enable", href: `#/settings/${guild.id}` }, "Enable one");
  return [
    el(
      "div.columns",
      guild.reachable
        ? tile("State", stateBadges(status), status.state_detail)
        : tile("State", healthBadge(guild), "The bot keeps trying."),
      tile("Mood", mood(status), `As ${status.persona}`),
      tile("Unprompted messages left", budget(status), "In any 24 hours"),
    ),
    card("Last 24 hours", chart(status.activity)),
    statsCard(stats),
    el(
      "div.columns",
      card(
        "Channels",
        channels.length
          ? facts(channels)
          : el("p.muted", "None, so the bot only answers mentions. ", enable, "."),
      ),
      card(
        "Next timers",
        facts(timers(status).map(([name, left]) => [name, `in ${duration(left)}`])),
      ),
      healthCard(guild),
    ),
  ];
}

const channelState = ({ mode, paused_for: paused, shushed_for: shushed }) =>
  el(
    "span.inline",
    paused > 0 && badge(`Paused for ${duration(paused)}`, "warn"),
    shushed > 0 && badge(`Quiet for ${duration(shushed)}`, "warn"),
    badge(MODES[mode], mode === "full" ? "accent" : "plain"),
  );

const healthCard = (guild) =>
  card(
    "Health",
    facts([
      ["Now", healthBadge(guild)],
      ["Restarts after a crash", number(guild.actor.restarts)],
      ["Events waiting", number(guild.actor.backlog)],
      ["Events dropped when too busy", number(guild.actor.shed)],
    ]),
  );

const silent = (guild) => [
  el(
    "div.card",
    empty("warning", "No status from this server", "Look for its id in the host's log."),
  ),
  healthCard(guild),
];
