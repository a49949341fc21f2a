// The host's feeds, how each is doing, and which of them one server shares from.

import { api } from "../api.js";
import { el, fill } from "../dom.js";
import { count, duration } from "../format.js";
import { badge, empty, outsideLink } from "../parts.js";
import { perServer } from "../picker.js";
import { editor, loadSettings } from "../setting.js";

const EXAMPLE = '[feeds]\nnews = "https://example.org/feed.xml"';

export function feeds(page) {
  const about = "When a channel is quiet, it may share something new from the feeds chosen here.";
  return perServer(page, { title: "Feeds", about }, show);
}

async function show({ body, guildId, signal }) {
  const [store, { feeds: offered }] = await Promise.all([
    loadSettings(guildId, signal),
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
  const onchange = () =>
    apply(store.save({ feeds: boxes.filter((box) => box.checked).map((box) => box.value) }));
  const boxes = offered.map(({ name }) =>
    el("input.switch", { id: `feed-${name}`, type: "checkbox", value: name, onchange }),
  );
  const { source, status, apply } = editor(store, ["feeds"], "feeds", () => {
    for (const box of boxes) box.checked = store.settings.feeds.value.includes(box.value);
  });
  fill(
    body,
    el(
      "section.card",
      el("div.card-head", el("h2", "Share from"), el("div.inline", status, source)),
      offered.map((feed, index) => feedRow(feed, boxes[index])),
    ),
    el(
      "p.muted",
      "Only the host adds feeds, under ",
      el("code", "[feeds]"),
      " in the settings file.",
    ),
  );
}

function feedRow(feed, box) {
  const state = {
    ok: badge(count(feed.count, "post"), "good"),
    failing: badge("Failing", "bad"),
    unread: badge("Not read yet"),
  }[feed.state];
  const posts = feed.newest.map(({ title, link, published }) =>
    el(
      "li",
      outsideLink(link, title || link),
      published && el("span.muted", ` · ${age(published)} ago`),
    ),
  );
  return el(
    "div.row.feed",
    el(
      "div",
      el("div.inline", el("label", { for: box.id }, feed.name), state),
      el("p.muted", feed.address),
      feed.error && el("p.bad", feed.error),
      el("ul.posts", posts),
    ),
    box,
  );
}

const age = (published) => duration(Math.max(0, Date.now() / 1000 - published));
