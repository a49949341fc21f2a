"""Prometheus metrics, counted from the log events. No label names a guild."""

from collections.abc import Iterator
from functools import cache

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector

from adapters.logs.event_log import Event
from adapters.panel.bot import Bot
from adapters.panel.health import health_of

_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)
_OUTCOMES = {
    "reaction.added": ("reaction", "done"),
    "reaction.skipped": ("reaction", "skipped"),
    "reaction.failed": ("reaction", "failed"),
    "message.sent": ("message", "done"),
    "message.skipped": ("message", "skipped"),
    "message.failed": ("message", "failed"),
}


class Metrics(Collector):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._registry = registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"guildmate_{name}", about, labels, registry=registry)

        decisions = counter("decisions", "Decisions made.", "trigger", "action", "reason")
        outcomes = counter("outcomes", "Reactions and messages.", "kind", "outcome", "reason")
        others = counter("events", "All other log events.", "event", "level")
        about = "From a decision to its reaction or message."
        latency = Histogram(
            "guildmate_latency_seconds", about, ["kind"], buckets=_BUCKETS, registry=registry
        )
        # Finding a series by its labels costs several times what counting does.
        self._decisions, self._outcomes = cache(decisions.labels), cache(outcomes.labels)
        self._others = cache(others.labels)
        self._latency = {kind: latency.labels(kind) for kind, _ in _OUTCOMES.values()}
        self.table = [web.get("/metrics", self._scrape)]

    def hear(self, event: Event) -> None:
        name = event["event"]
        if event.get("guild_id", "") == self._bot.playground_id:
            return
        if name == "decision":
            self._decisions(event["trigger"], event["action"], event["reason"]).inc()
        elif name in _OUTCOMES:
            kind, outcome = _OUTCOMES[name]
            self._outcomes(kind, outcome, event["reason"]).inc()
            if outcome == "done":
                self._latency[kind].observe(event["latency_ms"] / 1000)
        else:
            self._others(name, event["level"]).inc()

    def collect(self) -> Iterator[Metric]:
        health, children = health_of(self._bot), self._bot.guilds().values()
        guilds = GaugeMetricFamily("guildmate_guilds", "By actor health.", labels=["health"])
        for state, count in health.actors.items():
            guilds.add_metric([state], count)
        yield guilds
        backlog = max((actor.backlog() for each in children if (actor := each.actor)), default=0)
        for name, about, value in (
            ("gateway_up", "1 while every shard is connected.", health.gateway == "up"),
            ("model_up", "1 while the model is loaded.", health.model == "ready"),
            ("longest_mailbox", "Unread mail of the guild that has the most.", backlog),
        ):
            yield GaugeMetricFamily(f"guildmate_{name}", about, value)
        shed = sum(child.shed for child in children)
        yield CounterMetricFamily("guildmate_shed", "Events dropped at full mailboxes.", shed)

    async def _scrape(self, _request: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(self._registry), headers=headers)
