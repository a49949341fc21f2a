// The tabs, and which view the address stands for: #/view, then a server's id, then a channel's.

import { api } from "./api.js";
import { el, fill } from "./dom.js";
import { words } from "./format.js";
import { showHealth } from "./health.js";
import { icon } from "./icons.js";
import { attempt } from "./parts.js";
import { mayDiscard } from "./unsaved.js";
import { actions } from "./views/actions.js";
import { decisions } from "./views/decisions.js";
import { feeds } from "./views/feeds.js";
import { host } from "./views/host.js";
import { lore } from "./views/lore.js";
import { persona } from "./views/persona.js";
import { playground } from "./views/playground.js";
import { server } from "./views/server.js";
import { serverList } from "./views/servers.js";
import { settings } from "./views/settings.js";

const servers = (page) => (page.guildId ? server(page) : serverList(page));
const VIEWS = { servers, actions, decisions, settings, persona, lore, feeds, playground, host };
const ADDRESS = /^#\/(\w+)(?:\/(\d{1,20})(?:\/(\d{1,20}))?)?\/?$/;

const byId = (id) => document.getElementById(id);
let leaving = new AbortController();

function route() {
  const [, asked, guildId, channelId] = location.hash.match(ADDRESS) ?? [];
  const name = Object.hasOwn(VIEWS, asked) ? asked : "servers";
  leaving.abort();
  leaving = new AbortController();
  document.title = `${words(name)} · Guildmate`;
  for (const tab of byId("tabs").children)
    tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  const page = { name, guildId, channelId, root: el("div.stack"), signal: leaving.signal };
  fill(byId("view"), page.root);
  attempt(page.root, page.signal, () => VIEWS[name](page));
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (localStorage.theme || system) === "dark" ? "light" : "dark";
  document.documentElement.dataset.theme = localStorage.theme = next === system ? "" : next;
}

async function signOut() {
  if (!mayDiscard()) return;
  await api("session", { method: "DELETE" });
  leaving.abort();
  location.reload();
}

document.documentElement.dataset.theme = localStorage.theme ?? "";
fill(
  byId("tabs"),
  Object.keys(VIEWS).map((name) => el("a", { href: `#/${name}` }, icon(name), words(name))),
);
fill(byId("theme"), icon("theme"));
fill(byId("sign-out"), icon("leave"));
byId("theme").addEventListener("click", switchTheme);
byId("sign-out").addEventListener("click", signOut);
byId("skip").addEventListener("click", () => byId("view").focus());
addEventListener("hashchange", ({ oldURL }) => {
  if (!mayDiscard()) {
    history.pushState(null, "", oldURL);
    return;
  }
  route();
  byId("view").focus({ preventScroll: true });
  scrollTo(0, 0);
});
showHealth(byId("health"), byId("trouble"));
route();
