// The lights in the sidebar, and the banner for what is wrong.

import { api, poll } from "./api.js";
import { el, update } from "./dom.js";
import { count } from "./format.js";
import { icon } from "./icons.js";

const GATEWAY = {
  up: ["good", "Discord connected"],
  down: ["bad", "Discord disconnected"],
  none: ["plain", "Sandbox, no Discord"],
};
const MODEL = {
  ready: ["good", "Model ready"],
  loading: ["warn", "Model loading"],
  down: ["bad", "Model down"],
};

export function showHealth(lights, banner) {
  function show(rows, trouble) {
    update(
      lights,
      rows.map(([tone, text, title]) =>
        el("li", { title: title ?? text }, el(`span.dot.${tone}`), el("span", text)),
      ),
    );
    update(banner, trouble && el("p.banner", icon("warning"), trouble));
  }

  return poll(null, 3, async () => {
    try {
      const now = await api("overview");
      const troubled = now.actors.restarting + now.actors.parked;
      const actors = troubled
        ? ["warn", `${count(troubled, "actor")} in trouble`]
        : ["good", `${count(now.actors.running, "actor")} running`];
      const offline = now.gateway === "down" && "It is not connected to Discord, and keeps trying.";
      show(
        [GATEWAY[now.gateway], [...MODEL[now.model], now.model_name], actors],
        now.model_error ? `The model is down. ${now.model_error}` : offline,
      );
    } catch (error) {
      show([["bad", "Not answering"]], error.message);
    }
  });
}
