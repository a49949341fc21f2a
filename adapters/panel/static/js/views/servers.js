// Every server, a page at a time.

import { api, latestOnly } from "../api.js";
import { sparkline } from "../chart.js";
import { keepCurrent } from "../current.js";
import { el, fill, update } from "../dom.js";
import { count, duration, number } from "../format.js";
import { avatar, budget, healthBadge, mood, stateBadges, timers } from "../guild.js";
import { button, empty, failure, heading, outsideLink, searchBox } from "../parts.js";

const REMEMBERED = "search";
const COLUMNS = {
  State: stateBadges,
  Mood: mood,
  Channels: (status) =>
    status.channels.length ? `${status.channels.length} on` : el("span.muted", "None"),
  "Messages left": budget,
  "Next timer": (status) =>
    timers(status)
      .slice(0, 1)
      .map(([name, left]) => `${name} in ${duration(left)}`),
  "Last 24 hours": (status) => sparkline(status.activity),
};

export async function serverList({ root, signal }) {
  const search = JSON.parse(sessionStorage.getItem(REMEMBERED)) ?? { q: "", page: 1 };
  const [results, total] = [el("div.card.flush"), el("span", { role: "status" })];
  const refresh = latestOnly(
    (until) => api(`guilds?${new URLSearchParams(search)}`, { signal: until }),
    show,
  );

  function go(change) {
    sessionStorage.setItem(REMEMBERED, JSON.stringify(Object.assign(search, change)));
    return refresh(signal);
  }

  function show(list) {
    search.page = list.page;
    update(total, `${count(list.total, "server")}${search.q && " found"}`);
    if (list.total) update(results, table(list.guilds), list.pages > 1 && pager(list, go));
    else if (search.q)
      update(
        results,
        empty("servers", "No server matches", "Search by part of a name, or by a whole id."),
      );
    else update(results, noServers(list));
  }

  await keepCurrent(signal, 5, refresh, (why) => why && update(results, failure(why)));
  const finder = searchBox("Search by name or id", (q) => go({ q, page: 1 }), search.q);
  fill(root, heading("Servers", total, finder), results);
}

function table(guilds) {
  const titles = ["Server", ...Object.keys(COLUMNS), "Health"];
  const head = el(
    "tr",
    titles.map((title) => el("th", { scope: "col" }, title)),
  );
  return el("table.servers", el("thead", head), el("tbody", guilds.map(row)));
}

function row(guild) {
  const link = el(
    "a.named",
    { id: `server-${guild.id}`, href: `#/servers/${guild.id}` },
    avatar(guild.name),
    el("bdi", guild.label),
  );
  return el(
    "tr",
    el("th", { scope: "row" }, link),
    Object.entries(COLUMNS).map(([title, cell]) =>
      el("td", { "data-title": title }, guild.status ? cell(guild.status) : el("span.muted", "–")),
    ),
    el("td", { "data-title": "Health" }, healthBadge(guild)),
  );
}

function pager({ page, pages }, go) {
  // Not `disabled`, which would drop the keyboard's focus on reaching the last page.
  const step = (text, to) => {
    const possible = to >= 1 && to <= pages;
    return button(text, () => possible && go({ page: to }), "plain", {
      id: text,
      "aria-disabled": `${!possible}`,
    });
  };
  const place = el("span.muted", `Page ${number(page)} of ${number(pages)}`);
  return el(
    "nav.pager",
    { "aria-label": "Pages" },
    step("Previous", page - 1),
    place,
    step("Next", page + 1),
  );
}

const noServers = ({ invite_link: invite }) =>
  empty(
    "servers",
    "No servers yet",
    invite
      ? [outsideLink(invite, "Invite the bot to a server"), ", or "]
      : "While the bot connects, ",
    el("a", { href: "#/playground" }, "try it in the playground"),
    ".",
  );
