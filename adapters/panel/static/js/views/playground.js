// A chat with the bot, showing the emoji that it weighed and the notes that it keeps.

import { api, latestOnly, poll } from "../api.js";
import { el, fill, update } from "../dom.js";
import { emojiText, latency } from "../format.js";
import { avatar } from "../guild.js";
import { actionButton, badge, card, empty, field, report, statusLine } from "../parts.js";
import { perServer } from "../picker.js";

const OPENERS = [
  "I finally finished my first marathon!",
  "What should I cook tonight?",
  "my laptop died and took my essay with it",
];

export function playground(page) {
  const about = "Chat with the real model, as a server's persona. Nothing is sent to Discord.";
  const options = { title: "Playground", about, offerAll: true, allName: "Default persona" };
  return perServer(page, options, chat);
}

async function chat({ body, guildId, signal }) {
  const chosen = { server_id: guildId || null };
  const first = await api("playground/server", { method: "PUT", json: chosen, signal });
  const notes = el("ol.entries", { "aria-label": "Your notes" });
  const log = el("ol.messages", { role: "log", "aria-label": "Chat", tabindex: 0 });
  const [status, typing] = [statusLine(), el("p.muted.typing")];
  const input = el("input", {
    "aria-label": "Message",
    placeholder: `Message ${first.name}`,
    maxlength: 4000,
    autocomplete: "off",
  });
  const picture = el("input", { id: "picture", type: "file", accept: "image/*" });
  const mention = el("input.switch", { type: "checkbox", checked: true });
  const refresh = latestOnly(() => api("playground", { signal }), show);
  let unanswered = 0;

  function show({ messages, notes: kept }) {
    update(notes, kept.map(noteEntry));
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 80;
    // Entry by entry, so that a screen reader announces only what is new.
    const entries = messages.map(
      ({ id }) =>
        document.getElementById(`message-${id}`) ??
        log.appendChild(el("li", { id: `message-${id}` })),
    );
    messages.forEach((message, index) => update(entries[index], entry(message)));
    for (const old of [...log.children]) if (!entries.includes(old)) old.remove();
    if (atEnd) log.scrollTop = log.scrollHeight;
  }

  async function send(text, file) {
    const json = { ...chosen, text, mention: mention.checked };
    const uploaded = file && (await api("playground/pictures", { method: "POST", body: file }));
    return api("playground", { method: "POST", json: { ...json, ...uploaded } });
  }

  async function say(text) {
    const [file] = picture.files;
    if (!text.trim() && !file) return;
    input.value = picture.value = "";
    input.focus();
    log.scrollTop = log.scrollHeight;
    unanswered += 1;
    fill(typing, `${first.name} is thinking…`);
    const answer = await report(status, send(text, file), "");
    if (!answer) input.value ||= text;
    if (--unanswered === 0) fill(typing);
    await refresh().catch(() => {});
  }

  function noteEntry({ id, text }) {
    async function remove() {
      await report(status, api(`playground/notes/${id}`, { method: "DELETE" }));
      await refresh().catch(() => {});
    }
    const attributes = { id: `note-${id}`, "aria-label": `Delete the note “${text}”` };
    const control = actionButton("Delete", remove, "small", attributes);
    return el("li", el("div.entry-head", el("p", { dir: "auto" }, text), control));
  }

  function onsubmit(event) {
    event.preventDefault();
    say(input.value);
  }

  const welcome = empty(
    "playground",
    `Say something to ${first.name}`,
    "Here the bot reacts to every message. Try one of these:",
  );
  welcome.classList.add("until-filled");
  welcome.append(
    el(
      "div.inline",
      OPENERS.map((text) => actionButton(text, () => say(text), "small")),
    ),
  );
  const composer = el("form.composer", { onsubmit }, input, el("button.primary", "Send"));
  const noNotes = `None yet. Try “${first.name}, remember that I like tea”.`;
  const side = el(
    "div.stack",
    card(
      "Your next message",
      el("div.field", el("label.inline", mention, "Mention the bot")),
      field(picture, "Add a picture", "The first one takes a while, as its model is fetched."),
    ),
    card(
      "Your notes",
      el(
        "p.muted.intro",
        "What you asked the bot to remember here. No server's notes or lore are used.",
      ),
      notes,
      el("p.muted.until-filled", noNotes),
    ),
  );
  const chatCard = el("section.card.chat", log, welcome, typing, status, composer);
  fill(body, el("div.split.wide", chatCard, side));
  show(first);
  await poll(signal, 0.5, refresh);
}

const entry = (message) => [
  avatar(message.author),
  el(
    "div",
    el(message.own ? "b.own" : "b", message.author),
    el("p.text", { dir: "auto" }, message.text),
    message.has_picture && badge("With a picture"),
    message.picture_note && el("p.muted", `The picture was not seen. ${message.picture_note}`),
    message.reaction && scores(message.reaction),
    message.reaction_note && el("p.muted", `No reaction. ${message.reaction_note}`),
    message.note && el("p.muted", `No reply. ${message.note}`),
  ),
];

function scores({ emoji, candidates, latency_ms: took }) {
  const chip = (code, score) =>
    el(
      code === emoji ? "li.chosen" : "li",
      el("span.emoji", emojiText(code)),
      score !== undefined && score.toFixed(2),
    );
  const chosen = candidates.find(([code]) => code === emoji) ?? [emoji];
  const others = candidates.filter(([code]) => code !== emoji);
  return el(
    "div.inline",
    el(
      "ul.scores",
      { "aria-label": "The bot's reaction, then the runners-up" },
      [chosen, ...others].map((each) => chip(...each)),
    ),
    el("span.muted", latency(took)),
  );
}
