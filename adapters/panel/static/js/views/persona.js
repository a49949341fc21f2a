// Who it is in one server: typed in, or read from a character card.

import { el, fill } from "../dom.js";
import { card } from "../parts.js";
import { perServer } from "../picker.js";
import { editor, loadSettings } from "../setting.js";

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
  const { source, status, apply } = editor(store, ["persona"], "persona", () => {
    name.value = store.settings.persona.value.name;
    description.value = store.settings.persona.value.description;
  });

  function onsubmit(event) {
    event.preventDefault();
    apply(store.save({ persona: { name: name.value, description: description.value } }));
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
    field(name, "Name", "It answers when someone says this name."),
    field(description, "Character", "A few sentences work best with a small model."),
    el("div.inline", el("button.primary", "Save persona"), status),
  );
  const upload = el("input", { id: "card", type: "file", accept: ".png,.json", onchange });
  const about =
    "A SillyTavern card, as PNG or JSON, up to 20 MB. It replaces the name and the character.";
  fill(body, el("div.split", form, card("Import", field(upload, "Character card", about))));
}

const field = (input, label, about) =>
  el("div.field", el("label", { for: input.id }, label), el("p.muted", about), input);
