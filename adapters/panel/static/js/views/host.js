// The host's own settings. They hold for every server, and are changed where the bot is started.

import { api } from "../api.js";
import { el, fill } from "../dom.js";
import { words } from "../format.js";
import { badge, card, heading } from "../parts.js";

const ABOUT_MODELS = /model|reader|vision|threads|tokens|cache|gpu|calibrate/;
const BUILT_IN = ["reader", "lore_model", "vision_model"];

export async function host({ root, signal }) {
  const settings = Object.values((await api("host", { signal })).settings);
  const aboutModels = Map.groupBy(settings, ({ key }) => ABOUT_MODELS.test(key));
  const about = [
    "These hold for every server. To change one, set it at the top of the settings file (",
    el("code", "guildmate.toml"),
    ") or as an environment variable, and restart the bot.",
  ];
  fill(
    root,
    heading("Host", about),
    card("Models", aboutModels.get(true).map(hostRow)),
    card("Messages and what is kept", aboutModels.get(false).map(hostRow)),
  );
}

const hostRow = ({ key, value, source, description, variable }) =>
  el(
    "div.row",
    el(
      "div",
      el(
        "div.inline",
        el("h3", words(key)),
        source === "host" ? badge("Set by the host", "accent") : badge("Default"),
      ),
      el("p.muted", description),
      el("p.muted", el("code", key), " or ", el("code", variable)),
    ),
    el("b", source === "default" && BUILT_IN.includes(key) ? "The built-in one" : inWords(value)),
  );

function inWords(value) {
  if (typeof value === "boolean") return value ? "On" : "Off";
  return value ?? "Not set";
}
