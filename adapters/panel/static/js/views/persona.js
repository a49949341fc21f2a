// Who the bot is in one server or channel: typed in, or read from a character card.

import { api } from "../api.js";
import { troubleNotice } from "../current.js";
import { el, fill } from "../dom.js";
import { visibleChannels } from "../guild.js";
import { button, card, choice, field } from "../parts.js";
import { perServer } from "../picker.js";
import { editor } from "../setting.js";
import { channelSettings, loadSettings } from "../store.js";
import { guardEdits, mayDiscard } from "../unsaved.js";

const MAX_EXAMPLES = 8;

export function persona(page) {
  const about = "The bot's name and character, in this server or in one of its channels.";
  return perServer(page, { title: "Persona", about }, (target) => show(target, page.channelId));
}

async function show({ body, guildId, signal }, wantedChannel) {
  const notice = troubleNotice();
  const [store, guild] = await Promise.all([
    loadSettings(`guilds/${guildId}`, signal, notice.onTrouble),
    api(`guilds/${guildId}`, { signal }),
  ]);
  const places = [["", "The whole server"], ...visibleChannels(guild)];
  const select = choice({ id: "place", onchange: choose }, places);
  const forms = el("div.split");
  let chosen = places.find(([id]) => id === wantedChannel)?.[0] ?? "";
  let leaving = new AbortController();

  function choose() {
    if (mayDiscard()) showPlace(select.value);
    else select.value = chosen;
  }

  function showPlace(channelId) {
    leaving.abort();
    leaving = new AbortController();
    select.value = chosen = channelId;
    const until = AbortSignal.any([signal, leaving.signal]);
    const { form, importCard } = personaForm(
      channelId ? channelSettings(store, channelId, until) : store,
      until,
    );
    fill(forms, form, !channelId && cardUpload(store, importCard));
  }

  showPlace(chosen);
  fill(body, notice.node, el("div.inline", el("label", { for: "place" }, "For"), select), forms);
}

function personaForm(store, signal) {
  const parts = {
    name: textPart(el("input", { id: "name", required: true, autocomplete: "off" })),
    description: textPart(el("textarea", { id: "character", rows: 10, required: true })),
    other_names: namesInput("other-names"),
    ignored_names: namesInput("ignored"),
    examples: exampleRows(),
  };
  const read = () => Object.fromEntries(Object.keys(parts).map((key) => [key, parts[key].read()]));
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
  let [known, stored] = [{}, {}]; // each part as the form last had it, and as the bot last had it
  const isEdited = (key) => !same(parts[key].read(), known[key]);
  const isUnsaved = () => Object.keys(parts).some(isEdited);

  /** A part that was not touched here follows a change made elsewhere. */
  function display(discard) {
    const { value } = store.settings.persona;
    for (const [key, part] of Object.entries(parts)) {
      if (!discard && (isEdited(key) || same(value[key], stored[key]))) continue;
      part.write(value[key] ?? []);
      [known[key], stored[key]] = [part.read(), value[key]];
    }
  }

  const { source, status, apply, tell } = editor(store, ["persona"], {
    label: "persona",
    display,
    warning: () => "Reset the persona? Its name, character and examples will be lost.",
  });

  async function save() {
    await store.refresh();
    display(false);
    const persona = read();
    await store.save({ persona });
    [known, stored] = [persona, {}];
  }

  function onsubmit(event) {
    event.preventDefault();
    apply(save);
  }

  const oninput = () => tell(isUnsaved() && el("span.warn", "Not saved yet."));
  const form = el(
    "form.card",
    { onsubmit, oninput },
    el("div.card-head", el("h2", "Who the bot is"), source),
    field(
      parts.name.input,
      "Name",
      "The bot answers to this, and to a clear short form: Flux for Flux the Cat.",
    ),
    field(parts.description.input, "Character", "A few sentences work best with a small model."),
    field(parts.other_names.input, "Also answers to", "More names, with commas between them."),
    field(parts.ignored_names.input, "Never answers to", "Such as a short form that is unwanted."),
    parts.examples.node,
    el("div.inline", el("button.primary", "Save persona"), status),
  );
  guardEdits(signal, isUnsaved);
  const importCard = (send, success) => apply(() => send().then(() => display(true)), success);
  return { form, importCard };
}

function cardUpload(store, importCard) {
  async function onchange({ target }) {
    const [file] = target.files;
    const send = () => store.send("card", { method: "PUT", body: file });
    if (file && mayDiscard()) await importCard(send, `Imported ${file.name}.`);
    target.value = ""; // so that the same file can be chosen again
  }

  const upload = el("input", { id: "card", type: "file", accept: ".png,.json", onchange });
  const about =
    "A SillyTavern card, as PNG or JSON, up to 20 MB. It replaces the whole persona. " +
    "Add its lorebook under Lore.";
  return card("Import", field(upload, "Character card", about));
}

const textPart = (input) => ({
  input,
  read: () => input.value,
  write: (text) => (input.value = text),
});

/** Untouched names go back as they came, since one from a card may hold a comma. */
function namesInput(id) {
  const input = el("input", { id, placeholder: "None", autocomplete: "off" });
  let stored = [];
  return {
    input,
    read: () => (input.value === stored.join(", ") ? stored : input.value),
    write: (names) => (input.value = (stored = names).join(", ")),
  };
}

function exampleRows() {
  const rows = el("div.examples");
  const more = button("Add an example", () => add({ said: "", answer: "" }).focus());

  function add(example) {
    const side = (label, text) =>
      el("textarea", { rows: 2, maxlength: 300, "aria-label": label, placeholder: label }, text);
    const said = side("Someone says", example.said);
    rows.append(el("div", said, side("The bot answers", example.answer)));
    more.disabled = rows.children.length >= MAX_EXAMPLES;
    return said;
  }

  const about = "The bot's replies take their tone from these. Empty a row to remove it.";
  return {
    node: el("fieldset.field", el("legend", "Examples"), el("p.muted", about), rows, more),
    read: () =>
      [...rows.children]
        .map(({ children: [said, answer] }) => ({ said: said.value, answer: answer.value }))
        .filter(({ said, answer }) => (said + answer).trim()),
    write(examples) {
      fill(rows);
      more.disabled = false;
      examples.forEach(add);
    },
  };
}
