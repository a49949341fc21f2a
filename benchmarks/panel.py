"""Each API call and panel view of the real process, at a few guilds and at 2,500.

Every guild has as many stored decisions as it may keep, which takes 2 GB of temporary disk.

python -m benchmarks.panel [--model NAME] [--no-browser]
"""

import argparse
import itertools
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import orjson

from adapters.panel.decision_words import RULES
from adapters.storage.database import FILE_NAME, file_url, open_database
from adapters.storage.decisions import KEPT_PER_GUILD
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
    "settings": "#shadow",
    "decisions/{guild}": ".decisions li",
    "persona": "#character",
    "lore": "#lore-name",
    "feeds": ".empty",
    "host": ".row code",
    "decisions": ".decisions li",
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
# One guild's rows, as a copy of `pattern`.
COPY_DECISIONS = """
INSERT INTO decisions (guild_id, kind, id, event, level, reason, detail, action, shadow,
                       channel_id, message_id)
SELECT :guild, kind, :first + number, 'decision', 'info', reason, :detail, 'none', 0,
       :channel, :first + number
FROM pattern"""
INDEXES = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND name LIKE 'decisions_by%'"

Timings = dict[str, list[float]]


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def client_of(program: Program) -> Client:
    lines = map(orjson.loads, program.log.read_bytes().splitlines())
    url = next(line["url"] for line in lines if line["event"] == "panel.listening")
    return Client(url, program.log.with_name("panel-token").read_text().strip())


def fill_decisions(database: Path, channels: list) -> None:
    kinds = [kind for kind, kept in KEPT_PER_GUILD.items() for _ in range(kept)]
    pattern = zip(itertools.count(), kinds, itertools.cycle(RULES))
    yesterday = int((time.time() - 86_400) * 1e6)
    detail = "The bot reacts to a share of messages, and this was not one of them."
    open_database(file_url(database)).dispose()
    with closing(sqlite3.connect(database)) as connection, connection:
        for pragma in ("journal_mode", "synchronous", "secure_delete"):
            connection.execute(f"PRAGMA {pragma} = OFF")
        indexes = connection.execute(INDEXES).fetchall()
        for name, _ in indexes:  # building them afterwards is several times as quick
            connection.execute(f"DROP INDEX {name}")
        connection.execute("CREATE TEMP TABLE pattern (number, kind, reason)")
        connection.executemany("INSERT INTO pattern VALUES (?, ?, ?)", pattern)
        for number, channel in enumerate(channels):
            place = {"guild": channel.guild.id, "channel": channel.id}
            first = yesterday + number * len(kinds)
            connection.execute(COPY_DECISIONS, place | {"first": first, "detail": detail})
        for _, statement in indexes:
            connection.execute(statement)


def time_calls(api: Client, guild_id: int, channel_id: int) -> Timings:
    def call(*request: object) -> None:
        reply = api.send(*request)
        assert reply.status < 300, reply.body

    def pause_all() -> None:
        call("POST", "/api/actions/pause", {"minutes": 1})
        assert set(api.finished_rounds()[0]["counts"]) == {"done"}

    guild, target = f"/api/guilds/{guild_id}", {"guild_id": guild_id}
    own = f"/api/decisions?guild_id={guild_id}"
    early = api.get(f"{own}&channel_id={channel_id}&reason=roll")["decisions"][-1]
    requests = {
        "server list": ("GET", "/api/guilds"),
        "  its last page": ("GET", "/api/guilds?page=999"),
        "  a search": ("GET", "/api/guilds?q=server+1"),
        "  100 to a page": ("GET", "/api/guilds?per_page=100"),
        "one server": ("GET", guild),
        "  its counts": ("GET", f"{guild}/stats"),
        "  its decisions": ("GET", own),
        "  in one channel": ("GET", f"{own}&channel_id={channel_id}"),
        "  in a channel without any": ("GET", f"{own}&channel_id=1"),
        "  by one rule": ("GET", f"{own}&reason=roll"),
        "all decisions": ("GET", "/api/decisions"),
        "  an old page": ("GET", f"/api/decisions?before={early['id']}"),
        "  without routine ones": ("GET", "/api/decisions?routine=false"),
        "  by a rule without any": ("GET", "/api/decisions?reason=unused"),
        "  of one message": ("GET", f"/api/decisions?message={early['message_id']}"),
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
                if view == "decisions":  # of all servers, not of the one that was chosen last
                    page.evaluate("sessionStorage.clear()")
                took = page.evaluate(OPEN_VIEW, [view.format(guild=guild_id), selector])
                timings[f"view {view}"].append(took)
    return timings


def measure(count: int, model: str, browser: bool) -> Timings:
    with servers(count) as (discord, channels), tempfile.TemporaryDirectory() as folder:
        database = Path(folder, FILE_NAME)
        fill_decisions(database, channels)
        began = time.monotonic()
        with bot(discord, model, flags=[f"--database-url={file_url(database)}"]) as program:
            size, ready = database.stat().st_size / 1e6, program.ready_at - began
            print(f"{count:,} guilds: a database of {size:,.0f} MB, ready after {ready:.1f} s")
            api, guild_id = client_of(program), channels[0].guild.id
            assert api.get("/api/guilds")["total"] == count
            calls = time_calls(api, guild_id, channels[0].id)
            return calls | (time_views(api, guild_id) if browser else {})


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
