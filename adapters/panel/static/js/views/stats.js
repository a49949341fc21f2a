// How a server's members take to the bot: a card on the server's page.

import { api } from "../api.js";
import { answerBar, answerLegend } from "../chart.js";
import { el } from "../dom.js";
import { count, emojiText, number } from "../format.js";
import { channelLabels } from "../guild.js";
import { card } from "../parts.js";

const COLUMNS = {
  said: ["Said", "Messages that the bot posted"],
  unprompted: ["Unasked", "Messages that the bot posted without being addressed"],
  answered: ["Answered", "Messages of the bot's that a member answered"],
  ignored: ["Ignored", "Messages of the bot's that nobody answered"],
  reactions: ["Reactions", "Reactions that the bot added"],
  thumbs_up: ["👍", "Thumbs up on the bot's messages"],
  thumbs_down: ["👎", "Thumbs down on the bot's messages"],
};

/** Gives null if they cannot be had, so that the rest of the page is still shown. */
export const loadStats = (guildId, signal) =>
  api(`guilds/${guildId}/stats`, { signal }).catch(() => null);

export function statsCard(stats) {
  if (!stats) return card("How members respond", el("p.muted", "The counts could not be loaded."));
  return card(
    `How members responded in the last ${count(stats.days, "day")}`,
    stats.channels.length
      ? table(stats.channels)
      : el("p.muted", "The bot has not posted or reacted in that time."),
    stats.favourite_emoji.length > 0 && favourites(stats.favourite_emoji),
  );
}

function table(channels) {
  const labels = new Map(channelLabels(channels));
  const most = Math.max(1, ...channels.map((channel) => channel.said));
  const heads = Object.values(COLUMNS).map(([text, title]) =>
    el("th", { scope: "col", title }, text),
  );
  const row = (channel) =>
    el(
      "tr",
      el("th", { scope: "row" }, el("bdi", labels.get(channel.id))),
      el("td.share", answerBar(channel, most)),
      Object.entries(COLUMNS).map(([field, [name]]) =>
        el("td", { "data-name": name }, number(channel[field])),
      ),
    );
  return el(
    "div.stats",
    { id: "stats", tabindex: 0, role: "region", "aria-label": "Counts for each channel" },
    el(
      "table",
      el(
        "thead",
        el("tr", el("th", { scope: "col" }, "Channel"), el("td.share", answerLegend()), heads),
      ),
      el("tbody", channels.map(row)),
    ),
  );
}

const favourites = (all) =>
  el(
    "div.inline.favourites",
    el("span.muted", "The members' favourite emoji"),
    el(
      "ul.inline",
      { "aria-label": "Favourite emoji" },
      all.map((each) => el("li", el("span.emoji", emojiText(each.emoji)), number(each.count))),
    ),
  );
