// Who it is in one server: typed in, or read from a character card.

import { el, fill } from "../dom.js";
import { button, card } from "../parts.js";
import { perServer } from "../picker.js";
import { editor, loadSettings } from "../setting.js";

const MAX_EXAMPLES = 8;

export function persona(page) {
  return perServer(
    page,
    { title: "Persona", about: "Its name and character in this server." },
    show,
  );
}

async function show({ body, guildId, signal }) {
  const store = await loadSettings(guildId, signal);
  const name = el("input", { id: "name", required: true, autocomplete: "off" });
  const description = el("textarea", { id: "character", rows: 10, required: true });
  const lists = { other_names: namesInput("other-names"), ignored_names: namesInput("ignored") };
  const examples = exampleRows();
  const { source, status, apply } = editor(store, ["persona"], "persona", () => {
    const { value } = store.settings.persona;
    name.value = value.name;
    description.value = value.description;
    for (const [key, list] of Object.entries(lists)) list.write(value[key] ?? []);
    examples.write(value.examples ?? []);
  });

  function onsubmit(event) {
    event.preventDefault();
    const persona = {
      name: name.value,
      description: description.value,
      examples: examples.read(),
      other_names: lists.other_names.read(),
      ignored_names: lists.ignored_names.read(),
    };
    apply(store.save({ persona }));
  }

  async function onchange({ target }) {
    const [file] = target.files;
    if (file)
      await apply(store.send("card", { method: "PUT", body: file }), `Imported ${file.name}.`);
    target.value = ""; // so that the same file can be chosen again
  }

  const form = el(
    "form.card",
    { onsubmit },
    el("div.card-head", el("h2", "Who it is"), source),
    field(name, "Name", "It answers to this, and to a clear short form: Flux for Flux the Cat."),
    field(description, "Character", "A few sentences work best with a small model."),
    field(lists.other_names.input, "Also answers to", "More names, with commas between them."),
    field(lists.ignored_names.input, "Never answers to", "Such as a short form that is unwanted."),
    examples.node,
    el("div.inline", el("button.primary", "Save persona"), status),
  );
  const upload = el("input", { id: "card", type: "file", accept: ".png,.json", onchange });
  const about =
    "A SillyTavern card, as PNG or JSON, up to 20 MB. It replaces the whole persona.";
  fill(body, el("div.split", form, card("Import", field(upload, "Character card", about))));
}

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
    rows.append(el("div", said, side("It answers", example.answer)));
    more.disabled = rows.children.length >= MAX_EXAMPLES;
    return said;
  }

  const about = "Its replies take their tone from these. Empty a row to remove it.";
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

const field = (input, label, about) =>
  el("div.field", el("label", { for: input.id }, label), el("p.muted", about), input);
