// The host's feeds, how each is doing, and which of them one server shares from.

import { api } from "../api.js";
import { keepCurrent, troubleNotice } from "../current.js";
import { el, fill, update } from "../dom.js";
import { count, duration } from "../format.js";
import { badge, empty, outsideLink } from "../parts.js";
import { perServer } from "../picker.js";
import { editor } from "../setting.js";
import { loadSettings } from "../store.js";

const EXAMPLE = '[feeds]\nnews = "https://example.org/feed.xml"';

export function feeds(page) {
  const about = "When a channel is quiet, the bot may share something new from these feeds.";
  return perServer(page, { title: "Feeds", about }, show);
}

async function show({ body, guildId, signal }) {
  const notice = troubleNotice();
  const [store, { feeds: offered }] = await Promise.all([
    loadSettings(`guilds/${guildId}`, signal, notice.onTrouble),
    api("feeds", { signal }),
  ]);
  if (!offered.length) {
    const none = empty(
      "feeds",
      "No feeds yet",
      "List RSS or Atom addresses in the settings file, then restart. The sandbox reads none.",
    );
    none.append(el("pre", EXAMPLE));
    fill(body, el("div.card", none));
    return;
  }
  // One feed at a time, so that a change made elsewhere is not undone.
  const onchange = ({ target: { value, checked } }) =>
    apply(() =>
      store.send(`settings/feeds/${encodeURIComponent(value)}`, {
        method: checked ? "PUT" : "DELETE",
      }),
    );
  const rows = offered.map((feed) => ({
    feed,
    state: el("div", feedState(feed)),
    box: el("input.switch", {
      id: `feed-${feed.name}`,
      type: "checkbox",
      value: feed.name,
      onchange,
    }),
  }));
  const { source, status, apply } = editor(store, ["feeds"], {
    label: "feeds",
    display() {
      for (const { box } of rows) box.checked = store.settings.feeds.value.includes(box.value);
    },
  });

  function showStates(known) {
    for (const { feed, state } of rows) {
      const now = known.find(({ name }) => name === feed.name);
      update(state, feedState(now ?? { ...feed, state: "unknown", error: null }));
    }
  }

  const refresh = async (until) => showStates((await api("feeds", { signal: until })).feeds);
  await keepCurrent(signal, 3, refresh, (why) => why && showStates([]));
  fill(
    body,
    notice.node,
    el(
      "section.card",
      el("div.card-head", el("h2", "Share from"), source),
      rows.map(({ state, box }) => el("div.row.feed", state, box)),
      status,
    ),
    el(
      "p.muted",
      "Only the host adds feeds, under ",
      el("code", "[feeds]"),
      " in the settings file.",
    ),
  );
}

function feedState(feed) {
  const state = {
    ok: badge(count(feed.count, "post"), "good"),
    failing: badge("Failing", "bad"),
    unread: badge("Not read yet"),
    unknown: badge("Not known just now", "warn"),
  }[feed.state];
  const posts = feed.newest.map(({ title, link, published }) =>
    el(
      "li",
      outsideLink(link, title || link),
      published && el("span.muted", ` · ${age(published)} ago`),
    ),
  );
  return [
    el("div.inline", el("label", { for: `feed-${feed.name}` }, feed.name), state),
    el("p.muted", feed.address),
    feed.error && el("p.bad", feed.error),
    el("ul.posts", posts),
  ];
}

const age = (published) => duration(Math.max(0, Date.now() / 1000 - published));
