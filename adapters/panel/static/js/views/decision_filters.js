// The fields above the decisions, and the query that they stand for.

import { el, fill, update } from "../dom.js";
import { channelLabels } from "../guild.js";

export function filterForm(guildId, onchange) {
  const message = el("input", {
    type: "search",
    "aria-label": "Find a message",
    placeholder: "Paste a message's link or id",
    maxlength: 300,
    oninput() {
      channel.disabled = rule.disabled = routine.disabled = Boolean(message.value.trim());
      onchange();
    },
  });
  const channel = el("select", { "aria-label": "Channel", onchange });
  const rule = el("select", { "aria-label": "Rule", onchange });
  const routine = el("input.switch", { type: "checkbox", checked: true, onchange });
  const problem = el("p.bad", { role: "alert" });
  const options = (all, pairs) =>
    [["", all], ...pairs].map(([value, text]) => el("option", { value }, text));
  const rules = new Map(); // only grows, so that the chosen one stays

  function values() {
    // A message's rows are all shown, whatever the other filters would hide.
    const chosen = message.value.trim()
      ? { message: message.value.trim() }
      : { channel_id: channel.value, reason: rule.value, routine: routine.checked ? "" : "false" };
    return Object.fromEntries(
      Object.entries({ guild_id: guildId, ...chosen }).filter(([, value]) => value),
    );
  }

  function offerRules(offered) {
    const isKnown = Object.keys(offered).every((code) => rules.has(code));
    if (rule.length && (isKnown || document.activeElement === rule)) return;
    for (const [code, name] of Object.entries(offered)) rules.set(code, name);
    const chosen = rule.value;
    const sorted = [...rules].sort((one, other) => one[1].localeCompare(other[1]));
    fill(rule, options("All rules", sorted));
    rule.value = chosen;
  }

  function offerChannels(channels) {
    fill(channel, options("All channels", channelLabels(channels)));
  }

  return {
    node: el("div.filters", { role: "search" }, message, guildId ? channel : null, rule, problem),
    routine: el("label.inline", routine, "Show routine silences"),
    showError: (text) => update(problem, text),
    values,
    offerRules,
    offerChannels,
  };
}
