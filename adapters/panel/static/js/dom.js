// Builds elements. A string is only ever added as a text node, so no name or message is markup.

import { betweenClicks } from "./clicks.js";

const SVG = "http://www.w3.org/2000/svg";

/** `tag` may carry classes, as in "p.muted". An `on…` attribute is a listener. */
export function el(tag, ...content) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElement(name), classes, content);
}

export function svg(tag, ...content) {
  const [name, ...classes] = tag.split(".");
  return build(document.createElementNS(SVG, name), classes, content);
}

function build(node, classes, content) {
  if (classes.length) node.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isPresent(value)) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(content));
  return node;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;
const present = (children) => children.flat(Infinity).filter(isPresent);

export const fill = (node, ...content) => node.replaceChildren(...present(content));

/** For content that is polled: leaves it alone if it looks the same, and keeps the focus by id. */
export function update(node, ...content) {
  betweenClicks(() => {
    const fresh = node.cloneNode();
    fill(fresh, content);
    if (fresh.isEqualNode(node)) return;
    const focused = node.contains(document.activeElement) && document.activeElement.id;
    fill(node, ...fresh.childNodes);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  });
}
