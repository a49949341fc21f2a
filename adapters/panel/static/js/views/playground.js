// A chat with the bot, showing the emoji that it weighed for each message.

import { api, latestOnly, watch } from "../api.js";
import { el, fill, update } from "../dom.js";
import { emojiText, latency } from "../format.js";
import { avatar } from "../guild.js";
import { button, empty, heading, report, statusLine } from "../parts.js";

const OPENERS = [
  "I finally finished my first marathon!",
  "What should I cook tonight?",
  "my laptop died and took my essay with it",
];

export async function playground({ root, signal }) {
  const first = await api("playground", { signal });
  const log = el("ol.messages", { role: "log", "aria-label": "Chat", tabindex: 0 });
  const [status, typing] = [statusLine(), el("p.muted.typing")];
  const input = el("input", {
    "aria-label": "Message",
    placeholder: `Message ${first.name}`,
    maxlength: 4000,
    autocomplete: "off",
  });
  const mention = el("input.switch", { type: "checkbox", checked: true });
  const refresh = latestOnly(() => api("playground", { signal }), show);
  let unanswered = 0;

  function show({ messages }) {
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

  async function say(text) {
    if (!text.trim()) return;
    input.value = "";
    input.focus();
    log.scrollTop = log.scrollHeight;
    unanswered += 1;
    fill(typing, `${first.name} is thinking…`);
    const answer = await report(
      status,
      api("playground", { method: "POST", json: { text, mention: mention.checked } }),
      "",
    );
    if (!answer) input.value ||= text;
    if (--unanswered === 0) fill(typing);
    await refresh().catch(() => {});
  }

  function onsubmit(event) {
    event.preventDefault();
    say(input.value);
  }

  const welcome = empty(
    "playground",
    `Say something to ${first.name}`,
    "Here it reacts to every message. Try one of these:",
  );
  welcome.classList.add("until-filled");
  welcome.append(
    el(
      "div.inline",
      OPENERS.map((text) => button(text, () => say(text), "small")),
    ),
  );
  const composer = el("form.composer", { onsubmit }, input, el("button.primary", "Send"));
  const about =
    "The real actors and model, in a server of its own. Nothing is stored or sent to Discord.";
  fill(
    root,
    heading("Playground", about, el("label.inline", mention, "Mention it, to get a reply")),
    el("section.card.chat", log, welcome, typing, status, composer),
  );
  show(first);
  let timer;
  const onEvent = () => {
    clearTimeout(timer); // events come in bunches
    timer = setTimeout(() => refresh().catch(() => {}), 20);
  };
  watch(signal, first.guild_id, { onEvent });
}

const entry = (message) => [
  avatar(message.author),
  el(
    "div",
    el(message.own ? "b.own" : "b", message.author),
    el("p.text", { dir: "auto" }, message.text),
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
      { "aria-label": "Its reaction, then the runners-up" },
      [chosen, ...others].map((each) => chip(...each)),
    ),
    el("span.muted", latency(took)),
  );
}
