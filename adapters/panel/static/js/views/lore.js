// What the bot knows about one server: typed entries, files and lorebooks.

import { api, latestOnly } from "../api.js";
import { keepCurrent, troubleNotice } from "../current.js";
import { el, fill, update } from "../dom.js";
import { count } from "../format.js";
import { actionButton, button, card, field, report, row, statusLine } from "../parts.js";
import { perServer } from "../picker.js";
import { guardEdits, mayDiscard } from "../unsaved.js";

const KINDS = { entry: "Typed entry", file: "File", lorebook: "Lorebook" };

export function lore(page) {
  const about = "The rules, FAQ or story that the bot draws on when a member asks about them.";
  return perServer(page, { title: "Lore", about }, show);
}

async function show({ body, guildId, signal }) {
  const path = `guilds/${guildId}/lore`;
  const pathOf = (name) => `${path}/${encodeURIComponent(name)}`;
  const [list, status, notice] = [el("div.stack"), statusLine(), troubleNotice()];
  const refresh = latestOnly(
    (until = signal) => api(path, { signal: until }),
    ({ message, sources }) =>
      update(list, el("p.muted", message), el("div", sources.map(sourceRow))),
  );

  async function change(line, where, options) {
    const answer = await report(line, api(where, { ...options, signal }));
    await refresh().catch(() => {}); // the banner reports an outage
    return answer;
  }

  async function open(name) {
    const source = await report(status, api(pathOf(name), { signal }), "");
    if (source?.kind === "entry") entry.edit(source);
    else if (source) download(source);
  }

  async function remove(name) {
    if (confirm(`Remove "${name}"? The bot will no longer know what it says.`))
      await change(status, pathOf(name), { method: "DELETE" });
  }

  function sourceRow({ name, kind, passages }) {
    const action = (text, act) =>
      actionButton(text, act, "plain", { id: `${text}-${name}`, "aria-label": `${text} ${name}` });
    return row(
      el("bdi", name),
      `${KINDS[kind]} · ${count(passages, "passage")}`,
      action(kind === "entry" ? "Edit" : "Download", () => open(name)),
      action("Remove", () => remove(name)),
    );
  }

  const entry = entryForm((line, json) => change(line, path, { method: "POST", json }));
  const upload = uploadCard((line, file) =>
    change(line, pathOf(file.name), { method: "PUT", body: file }),
  );
  const trial = trialForm((text) =>
    api(`${path}-trial`, { method: "POST", json: { text }, signal }),
  );
  guardEdits(signal, entry.isUnsaved);
  await keepCurrent(signal, 5, refresh, notice.onTrouble);
  fill(
    body,
    notice.node,
    card("What the bot knows", list, status),
    el("div.split", entry.node, el("div.stack", upload, trial)),
  );
}

function entryForm(save) {
  const [title, status] = [el("h2"), statusLine()];
  const name = el("input", { id: "lore-name", required: true, autocomplete: "off" });
  const text = el("textarea", { id: "lore-text", rows: 8, required: true });
  const keys = el("input", { id: "lore-keys", placeholder: "None", autocomplete: "off" });
  const always = el("input.switch", { id: "lore-always", type: "checkbox" });
  const cancel = button("Cancel", () => load(null));
  const typed = () => ({
    name: name.value,
    text: text.value,
    keys: keys.value,
    always: always.checked,
  });
  let loaded;

  function load(source) {
    fill(title, source ? "Edit an entry" : "Type an entry");
    name.value = source?.name ?? "";
    text.value = source?.text ?? "";
    keys.value = source?.keys.join(", ") ?? "";
    always.checked = source?.always ?? false;
    name.readOnly = Boolean(source);
    cancel.hidden = !source;
    loaded = JSON.stringify(typed());
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (await save(status, { ...typed(), replace: name.readOnly })) load(null);
  }

  function edit(source) {
    if (!mayDiscard()) return;
    load(source);
    fill(status);
    text.focus();
  }

  load(null);
  const node = el(
    "form.card",
    { onsubmit },
    title,
    field(name, "Name", "What it is about, such as Movie night."),
    field(text, "Text", "What the bot should know. Any member may be told this."),
    field(keys, "Keys", "Words that always bring it up, with commas between them."),
    row(el("label", { for: always.id }, "Use in every reply"), "Replies get slower.", always),
    el("div.inline", el("button.primary", "Save entry"), cancel, status),
  );
  return { node, edit, isUnsaved: () => JSON.stringify(typed()) !== loaded };
}

function uploadCard(send) {
  const status = statusLine();
  async function onchange({ target }) {
    for (const file of [...target.files]) if (!(await send(status, file))) break;
    target.value = ""; // so that the same file can be chosen again
  }
  const accept = ".txt,.md,.markdown,.json,.png";
  const input = el("input", { id: "lore-file", type: "file", accept, multiple: true, onchange });
  const about =
    "Text, Markdown, a lorebook, or a card with one. It replaces an earlier file of the same name.";
  return card("Upload", field(input, "Lore file", about), status);
}

function trialForm(ask) {
  const [status, passages] = [statusLine(), el("ul.posts")];
  const question = el("input", { id: "lore-question", required: true, autocomplete: "off" });
  async function onsubmit(event) {
    event.preventDefault();
    const answer = await report(status, ask(question.value));
    fill(
      passages,
      answer?.passages.map((passage) => el("li", passage)),
    );
  }
  return el(
    "form.card",
    { onsubmit },
    el("h2", "Try it"),
    field(question, "Question", "See which passages a member's question would bring up."),
    el("div.inline", el("button.plain", "Find passages"), status),
    passages,
  );
}

function download({ text, file_name }) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  el("a", { href, download: file_name }).click();
  URL.revokeObjectURL(href);
}
