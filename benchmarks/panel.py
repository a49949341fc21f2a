"""Each API call and panel view of the real process, at a few guilds and at 2,500.

python -m benchmarks.panel [--model NAME] [--no-browser]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import orjson

from benchmarks.load import GUILDS, Program, bot, servers
from tests.adapters.panel.browser import CHROMIUM, chromium
from tests.adapters.panel.client import Client

FEW = 5
CALLS, OPENINGS = 40, 7
# What is on the page once a view has its data.
VIEWS = {
    "servers": "table",
    "servers/{guild}": ".chart",
    "actions": ".split",
    "decisions": ".card-head .badge.good",
    "settings": "#shadow",
    "persona": "#character",
    "feeds": ".empty",
    "playground": ".composer",
}
# Timed inside the page, up to the frame that shows it, as driving the browser takes time too.
OPEN_VIEW = """([view, selector]) => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error(`${view} never showed ${selector}`)), 10000);
  const began = performance.now();
  new MutationObserver((_, observer) => {
    if (!document.querySelector(`main ${selector}`)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
  }).observe(document.body, { childList: true, subtree: true });
  location.hash = `#/${view}`;
})"""

Timings = dict[str, list[float]]


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def client_of(program: Program) -> Client:
    lines = map(orjson.loads, program.log.read_bytes().splitlines())
    url = next(line["url"] for line in lines if line["event"] == "panel.listening")
    return Client(url, program.log.with_name("panel-token").read_text().strip())


def time_calls(api: Client, guild_id: int) -> Timings:
    def call(*request: object) -> None:
        reply = api.send(*request)
        assert reply.status < 300, reply.body

    def pause_all() -> None:
        call("POST", "/api/actions/pause", {"minutes": 1})
        assert set(api.finished_rounds()[0]["counts"]) == {"done"}

    guild, target = f"/api/guilds/{guild_id}", {"guild_id": guild_id}
    requests = {
        "server list": ("GET", "/api/guilds"),
        "  its last page": ("GET", "/api/guilds?page=999"),
        "  a search": ("GET", "/api/guilds?q=server+1"),
        "  100 to a page": ("GET", "/api/guilds?per_page=100"),
        "one server": ("GET", guild),
        "read settings": ("GET", f"{guild}/settings"),
        "change a setting": ("PATCH", f"{guild}/settings", {"chattiness": 5}),
        "set a mood": ("POST", "/api/actions/mood", target | {"mood": "shy"}),
        "/healthz": ("GET", "/healthz"),
        "/metrics": ("GET", "/metrics"),
        "/autonomous/reaction": ("POST", "/autonomous/reaction", target),
    }
    timings = {
        name: [milliseconds(partial(call, *request)) for _ in range(CALLS)]
        for name, request in requests.items()
    }
    return timings | {"pause all, to the end": [milliseconds(pause_all) for _ in range(3)]}


def time_views(api: Client, guild_id: int) -> Timings:
    timings: Timings = {f"view {view}": [] for view in VIEWS}
    with chromium() as browser:
        page = browser.new_page()
        page.goto(f"{api.link}#/playground")
        page.wait_for_selector(VIEWS["playground"])
        for _ in range(OPENINGS):
            for view, selector in VIEWS.items():
                took = page.evaluate(OPEN_VIEW, [view.format(guild=guild_id), selector])
                timings[f"view {view}"].append(took)
    return timings


def measure(count: int, model: str, browser: bool) -> Timings:
    with servers(count) as (discord, channels), bot(discord, model) as program:
        api, guild_id = client_of(program), channels[0].guild.id
        assert api.get("/api/guilds")["total"] == count
        return time_calls(api, guild_id) | (time_views(api, guild_id) if browser else {})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="tiny")
    parser.add_argument("--no-browser", action="store_true", default=CHROMIUM is None)
    options = parser.parse_args()
    few, many = (measure(count, options.model, not options.no_browser) for count in (FEW, GUILDS))
    print(f"{'Median ms':26}{f'{FEW} guilds':>10}{f'{GUILDS:,}':>10}{'ratio':>8}{'slowest':>10}")
    for name, times in many.items():
        small, large = statistics.median(few[name]), statistics.median(times)
        print(f"{name:26}{small:>10.1f}{large:>10.1f}{large / small:>7.1f}x{max(times):>10.1f}")


if __name__ == "__main__":
    main()
