// The lights in the sidebar, and the banner for what is wrong.

import { api } from "./api.js";
import { banner, keepCurrent } from "./current.js";
import { el, update } from "./dom.js";
import { count } from "./format.js";

const SECONDS = 3;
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

export function showHealth(lights, top) {
  function show(rows, trouble) {
    update(
      lights,
      rows.map(([tone, text, title]) =>
        el("li", { title: title ?? text }, el(`span.dot.${tone}`), el("span", text)),
      ),
    );
    update(top, trouble && banner(trouble));
  }

  async function refresh(signal) {
    const now = await api("overview", { signal });
    const troubled = now.actors.restarting + now.actors.parked;
    const servers = troubled
      ? ["warn", `${count(troubled, "server")} in trouble`]
      : ["good", `${count(now.actors.running, "server")} running`];
    const offline =
      now.gateway === "down" && "The bot is not connected to Discord, and keeps trying.";
    show(
      [GATEWAY[now.gateway], [...MODEL[now.model], now.model_name], servers],
      now.model_error ? `The model is down. ${now.model_error}` : offline,
    );
  }

  const onTrouble = (why) => why && show([["bad", "Not answering"]], why);
  const start = () =>
    keepCurrent(new AbortController().signal, SECONDS, refresh, onTrouble).catch((error) => {
      onTrouble(error.message);
      setTimeout(start, SECONDS * 1000);
    });
  start();
}
