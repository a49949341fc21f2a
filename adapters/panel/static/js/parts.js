// Small pieces that several views share.

import { el, fill, update } from "./dom.js";
import { icon } from "./icons.js";

/** Tones are "good", "warn", "bad", "accent" and "plain". */
export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, text);

export const heading = (title, about, ...tools) =>
  el("div.heading", el("div", el("h1", title), el("p.muted", about)), el("div.tools", tools));

export const card = (title, ...content) => el("section.card", el("h2", title), content);

export const button = (text, onclick, kind = "plain", attributes = {}) =>
  el(`button.${kind}`, { type: "button", onclick, ...attributes }, text);

/** For what must not happen twice. A double click, or a press while `act` runs, counts once. */
export function actionButton(text, act, kind, attributes) {
  async function onclick({ detail: clicks }) {
    if (clicks > 1 || node.ariaDisabled) return;
    node.ariaDisabled = "true"; // not `disabled`, which would drop the focus
    try {
      await act();
    } finally {
      node.ariaDisabled = null;
    }
  }
  const node = button(text, onclick, kind, attributes);
  return node;
}

/** `options` are pairs of a value and its text. */
export const choice = (attributes, options) =>
  el(
    "select",
    attributes,
    options.map(([value, text]) => el("option", { value }, text)),
  );

export const row = (title, about, ...controls) =>
  el("div.row", el("div", el("h3", title), el("p.muted", about)), el("div.inline", controls));

/** Gives a `row` a `statusLine`, and room for it. */
export function withStatus(node, status) {
  node.classList.add("setting");
  node.append(status);
  return node;
}

export const field = (input, label, about) =>
  el("div.field", el("label", { for: input.id }, label), el("p.muted", about), input);

export const failure = (why) => empty("warning", "That could not be shown", why);

export const empty = (iconName, title, ...advice) =>
  el("div.empty", icon(iconName), el("h2", title), el("p.muted", advice));

export const outsideLink = (href, text) =>
  el("a", { href, target: "_blank", rel: "noopener noreferrer" }, text);

export const statusLine = () => el("p.status", { role: "status" });

/** Shows how a request went in a `statusLine`. Gives its answer, or nothing if it failed. */
export async function report(line, request, success) {
  try {
    const answer = await request;
    update(line, el("span.good", success ?? answer.message));
    return answer;
  } catch (error) {
    update(line, el("span.bad", error.message));
    return null;
  }
}

/** Builds into `node`, or shows why that failed and offers another try. */
export async function attempt(node, signal, build) {
  try {
    await build();
  } catch (error) {
    if (signal.aborted) return;
    const notice = failure(error.message);
    notice.append(button("Try again", () => attempt(node, signal, build)));
    fill(node, el("div.card", { role: "alert" }, notice));
  }
}

/** A search field that waits for a pause in the typing. */
export function searchBox(label, onSearch, value = "") {
  let timer;
  const oninput = ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => onSearch(target.value).catch(() => {}), 150);
  };
  return el("input", {
    type: "search",
    "aria-label": label,
    placeholder: label,
    maxlength: 200,
    value,
    oninput,
  });
}
