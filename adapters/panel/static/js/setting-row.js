// One setting's row. Values go to the bot as typed, and the bot checks them.

import { UNREACHABLE } from "./api.js";
import { el, fill } from "./dom.js";
import { percent, words } from "./format.js";
import { choice } from "./parts.js";
import { editor } from "./setting.js";
import { guardEdits } from "./unsaved.js";

const LONG_TEXT = 200; // characters

/** `channels` are pairs of an id and a name, for a setting that names one. */
export function settingRow(store, key, { id = key, label = words(key), channels = [] } = {}) {
  const setting = store.settings[key];
  const { input, beside, read, write, isTyped } = control(setting, channels);
  let known; // what the control held when it was last filled or sent

  function display(discard) {
    if (!discard && read() !== known) return;
    write(store.settings[key].value);
    input.ariaInvalid = null;
    known = read();
  }

  async function save() {
    const value = (known = read());
    input.ariaInvalid = null;
    await apply(() =>
      store.save({ [key]: value }).catch((error) => {
        // Text that was refused stays, so that it can be corrected.
        if (isTyped && error.message !== UNREACHABLE) [known, input.ariaInvalid] = [null, "true"];
        throw error;
      }),
    );
  }

  /** Leaving the field saves it, but a reload or the browser's Back does not leave it. */
  function guardWhileFocused() {
    const focus = new AbortController();
    input.addEventListener("blur", () => focus.abort(), { once: true });
    guardEdits(focus.signal, () => input.isConnected && known !== null && read() !== known);
  }

  const holdsMuch = ["array", "object"].includes(setting.type) || setting.max_length > LONG_TEXT;
  const warning = () => holdsMuch && `Reset “${label}”? What it holds now will be lost.`;
  const { source, status, apply, retry } = editor(store, [key], { label, display, warning });
  input.id = id;
  status.id = `${id}-status`;
  input.setAttribute("aria-describedby", `${id}-about ${status.id}`);
  if (isTyped) input.addEventListener("focus", guardWhileFocused);
  input.addEventListener("change", () => read() !== known && save());
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || input.localName !== "input") return;
    if (read() === known) retry();
    else save();
  });
  const about = el("p.muted", { id: `${id}-about` }, setting.description);
  return el(
    "div.row.setting",
    el("div", el("div.inline", el("label", { for: id }, label), source), about),
    el("div.control", input, beside),
    status,
  );
}

function control({ key, type, choices, max_length: maxLength }, channels) {
  if (type === "boolean") {
    const input = el("input.switch", { type: "checkbox" });
    return { input, read: () => input.checked, write: (value) => (input.checked = value) };
  }
  if (key.endsWith("probability")) return slider();
  if (choices)
    return plain(
      choice(
        {},
        choices.map((value) => [value, words(value)]),
      ),
    );
  if (key.endsWith("_channel")) return plain(choice({}, [["", "None"], ...channels]));
  if (maxLength > LONG_TEXT) return { ...plain(el("textarea", { rows: 6 })), isTyped: true };
  const numeric = type === "number" || type === "integer";
  const input = el(numeric ? "input.short" : "input", {
    inputmode: numeric && "decimal",
    placeholder: !numeric && "None",
    autocomplete: "off",
  });
  const between = key === "blocked_words" ? ", " : " "; // a phrase has spaces of its own
  return { ...plain(input, between), isTyped: true };
}

const plain = (input, between) => ({
  input,
  read: () => input.value,
  write: (value) => (input.value = asTyped(value, between)),
});

function slider() {
  const oninput = () => write(input.value);
  const input = el("input", { type: "range", min: 0, max: 1, step: 0.01, oninput });
  const beside = el("span.share", { "aria-hidden": "true" });
  function write(value) {
    input.value = value;
    input.ariaValueText = percent(value);
    fill(beside, percent(value));
  }
  return { input, beside, write, read: () => Number(input.value) };
}

function asTyped(value, between) {
  if (Array.isArray(value)) return value.join(between);
  if (value instanceof Object)
    return Object.entries(value)
      .map((pair) => pair.join("="))
      .join("; ");
  return value ?? "";
}
