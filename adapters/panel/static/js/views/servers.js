// Every server, a page at a time.

import { api, latestOnly, poll } from "../api.js";
import { sparkline } from "../chart.js";
import { el, fill, update } from "../dom.js";
import { count, duration, number } from "../format.js";
import { avatar, budget, healthBadge, mood, stateBadges, timers } from "../guild.js";
import { button, empty, heading, outsideLink, searchBox } from "../parts.js";

const COLUMNS = {
  State: stateBadges,
  Mood: mood,
  Channels: (status) =>
    status.channels.length ? `${status.channels.length} on` : el("span.muted", "None"),
  "Budget left": budget,
  "Next timer": (status) =>
    timers(status)
      .slice(0, 1)
      .map(([name, left]) => `${name} in ${duration(left)}`),
  "Last 24 hours": (status) => sparkline(status.activity),
};

export async function serverList({ root, signal }) {
  const search = { q: "", page: 1 };
  const [results, total] = [el("div.card.flush"), el("span", { role: "status" })];
  const refresh = latestOnly(() => api(`guilds?${new URLSearchParams(search)}`, { signal }), show);
  const go = (change) => refresh(Object.assign(search, change));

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

  await poll(signal, 5, refresh);
  const finder = searchBox("Search by name or id", (q) => go({ q, page: 1 }));
  fill(root, heading("Servers", total, finder), results);
}

function table(guilds) {
  const titles = ["Server", ...Object.keys(COLUMNS), "Actor"];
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
    el("bdi", guild.name),
  );
  return el(
    "tr",
    el("th", { scope: "row" }, link),
    Object.entries(COLUMNS).map(([title, cell]) =>
      el("td", { "data-title": title }, guild.status ? cell(guild.status) : el("span.muted", "–")),
    ),
    el("td", { "data-title": "Actor" }, healthBadge(guild)),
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
    invite ? [outsideLink(invite, "Invite it to a server"), ", or "] : "While it connects, ",
    el("a", { href: "#/playground" }, "try it in the playground"),
    ".",
  );
