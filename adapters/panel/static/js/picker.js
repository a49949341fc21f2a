// The frame of every view that is about one server: a heading, a chooser and a body.

import { api, latestOnly } from "./api.js";
import { el, fill } from "./dom.js";
import { number } from "./format.js";
import { attempt, empty, heading, searchBox } from "./parts.js";
import { mayDiscard } from "./unsaved.js";

const LISTED = 25;
const REMEMBERED = "server";

export const remember = (guildId) => sessionStorage.setItem(REMEMBERED, guildId);

const names = (search, signal) =>
  api(`guilds?${new URLSearchParams({ ...search, per_page: LISTED, status: false })}`, { signal });

/**
 * `show({body, guildId, name, total, signal})` runs again at each choice.
 * With `offerAll`, an empty id stands for all servers, or for whatever `allName` says.
 */
export async function perServer(page, options, show) {
  const { title, about, offerAll = false, allName = "All Servers" } = options;
  const wanted = page.guildId || sessionStorage.getItem(REMEMBERED);
  const first = await names(wanted ? { first: wanted } : {}, page.signal);
  const known = first.guilds.find((guild) => guild.id === wanted);
  if (page.guildId && !known) throw new Error(`The bot is not in the server ${page.guildId}.`);
  if (!first.total && !offerAll) {
    const advice = "Once the bot has joined a server, that server can be set up here.";
    fill(
      page.root,
      heading(title, about),
      el("div.card", empty("servers", "No servers yet", advice)),
    );
    return;
  }
  const all = { id: "", label: allName };
  let chosen = known ?? (offerAll ? all : first.guilds[0]);
  let leaving = new AbortController();
  const body = el("div.stack");
  const select = el("select", { "aria-label": "Server", onchange: choose });

  function list({ guilds, total }) {
    const offered = [...(offerAll ? [all] : []), ...guilds];
    if (!offered.some((guild) => guild.id === chosen.id)) offered.unshift(chosen);
    const more = total - guilds.length;
    fill(
      select,
      offered.map((guild) => el("option", { value: guild.id }, guild.label)),
      more > 0 && el("option", { disabled: true }, `${number(more)} more: search to find them`),
    );
    select.value = chosen.id;
  }

  async function choose() {
    if (!mayDiscard()) {
      select.value = chosen.id;
      return;
    }
    chosen = { id: select.value, label: select.selectedOptions[0].textContent };
    remember(chosen.id);
    const address = `#/${page.name}${chosen.id && `/${chosen.id}`}`;
    if (location.hash !== address) history.replaceState(null, "", address);
    leaving.abort();
    leaving = new AbortController();
    const signal = AbortSignal.any([page.signal, leaving.signal]);
    const target = { body, signal, guildId: chosen.id, name: chosen.label, total: first.total };
    body.inert = true; // or a quick change could go to the server that was shown before
    await attempt(body, signal, () => show(target));
    if (!signal.aborted) body.inert = false;
  }

  function showMatches(found) {
    list(found);
    if (found.total === 1 && found.guilds[0].id !== chosen.id) {
      select.value = found.guilds[0].id;
      choose();
    }
  }

  const search = latestOnly((query) => names({ q: query }, page.signal), showMatches);
  const finder = first.total > LISTED && searchBox("Find a server", search);
  list(first);
  fill(page.root, heading(title, about, finder, select), body);
  await choose();
}
