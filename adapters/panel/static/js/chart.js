// Bar charts: a server's last 24 hours, and how the bot's messages in a channel were received.

import { el, svg } from "./dom.js";
import { number, sum } from "./format.js";

const SERIES = { heard: "Heard", reacted: "Reacted", spoke: "Spoke" };
const SPANS = { heard: [1, 8], reacted: [1, 4], spoke: [5, 4] }; // offset and width in a slot
const ANSWERS = { answered: "Answered", ignored: "Ignored", undecided: "Too soon to tell" };
const SLOT = 10;
const HEIGHT = 100;

const peak = (activity) => Math.max(...Object.values(activity).flat());
const describe = (amount) =>
  Object.entries(SERIES)
    .map(([kind, label]) => `${label} ${number(amount(kind))}`)
    .join(", ");

/** One path to a series, as a page of servers draws twenty of these. */
function bars(activity, top, ...overlay) {
  const paths = Object.entries(SPANS).map(([kind, [offset, width]]) => {
    const bar = (value, hour) =>
      value
        ? `M${hour * SLOT + offset} ${HEIGHT}v${-Math.max(2, (value / top) * HEIGHT)}h${width}V${HEIGHT}z`
        : "";
    return svg(`path.${kind}`, { d: activity[kind].map(bar).join("") });
  });
  const label = `Last 24 hours: ${describe((kind) => sum(activity[kind]))}`;
  const viewBox = `0 0 ${activity.heard.length * SLOT} ${HEIGHT}`;
  return svg(
    "svg.bars",
    { viewBox, preserveAspectRatio: "none", role: "img", "aria-label": label },
    paths,
    overlay,
  );
}

function tooltips(activity) {
  return activity.heard.map((_, hour) => {
    const ago = activity.heard.length - 1 - hour;
    const text = `${ago ? `${ago} h ago` : "This hour"}: ${describe((kind) => activity[kind][hour])}`;
    return svg("rect", { x: hour * SLOT, width: SLOT, height: HEIGHT }, svg("title", text));
  });
}

export const sparkline = (activity) => bars(activity, peak(activity));

export function chart(activity) {
  const top = Math.max(4, Math.ceil(peak(activity) / 4) * 4);
  const labels = (kind, texts) =>
    el(
      `div.${kind}`,
      { "aria-hidden": "true" },
      texts.map((text) => el("span", text)),
    );
  const legend = Object.entries(SERIES).map(([kind, label]) =>
    el("li", el(`span.swatch.${kind}`), `${label} `, el("b", number(sum(activity[kind])))),
  );
  return el(
    "figure.chart",
    el("ul.legend", legend),
    labels("amounts", [top, top / 2, 0].map(number)),
    bars(activity, top, tooltips(activity)),
    labels("times", ["24 h ago", "18 h", "12 h", "6 h", "now"]),
  );
}

/** The bot's messages in one channel, as a bar that is full at `most` messages. */
export function answerBar({ said, answered, ignored }, most) {
  const amounts = { answered, ignored, undecided: Math.max(0, said - answered - ignored) };
  let x = 0;
  const parts = Object.entries(amounts).map(([kind, width]) => {
    x += width;
    return svg(`rect.${kind}`, { x: x - width, width, height: 1 });
  });
  const label = `${number(answered)} of ${number(said)} answered, ${number(ignored)} ignored`;
  return svg(
    "svg.answers",
    { viewBox: `0 0 ${most} 1`, preserveAspectRatio: "none", role: "img", "aria-label": label },
    parts,
  );
}

export const answerLegend = () =>
  el(
    "ul.inline",
    Object.entries(ANSWERS).map(([kind, label]) => el("li", el(`span.swatch.${kind}`), label)),
  );
