"""Prometheus metrics, counted from outcomes and log lines. No label names a guild."""

from collections.abc import Iterator

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.registry import Collector

from actors.outcomes import Decided, GuildKind, NotDone, Posted, Reacted
from adapters.logs.outcome_log import kind_of, log_event
from adapters.panel.bot import Bot
from adapters.panel.health import health_of
from adapters.subscribers import HostNotice, News
from models.why_not import Failure

_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)


class Metrics(Collector):
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._registry = registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"guildmate_{name}", about, labels, registry=registry)

        self._decisions = counter("decisions", "Decisions made.", "trigger", "action", "reason")
        self._outcomes = counter("outcomes", "Reactions and messages.", "kind", "outcome", "reason")
        self._others = counter("events", "All other log events.", "event", "level")
        about = "From a decision to its reaction or message."
        self._latency = Histogram(
            "guildmate_latency_seconds", about, ["kind"], buckets=_BUCKETS, registry=registry
        )
        for kind in ("reaction", "message"):
            self._latency.labels(kind)
        self.table = [web.get("/metrics", self._scrape)]

    def hear(self, news: News) -> None:
        if isinstance(news, HostNotice):
            self._others.labels(news.event, news.level).inc()
            return
        if news.guild_kind is GuildKind.PLAYGROUND:
            return
        match outcome := news.outcome:
            case Decided(_, decision):
                self._decisions.labels(decision.trigger, decision.action, decision.reason).inc()
            case Reacted(_, decision, seconds) | Posted(_, decision, seconds):
                self._outcomes.labels(kind_of(decision), "done", decision.reason).inc()
                self._latency.labels(kind_of(decision)).observe(seconds)
            case NotDone(decision, why):
                ending = "failed" if isinstance(why, Failure) else "skipped"
                self._outcomes.labels(kind_of(decision), ending, why.reason).inc()
            case _:
                level, event, _ = log_event(outcome)
                self._others.labels(event, level).inc()

    def collect(self) -> Iterator[Metric]:
        health, summaries = health_of(self._bot), self._bot.guilds()
        guilds = GaugeMetricFamily("guildmate_guilds", "By actor health.", labels=["health"])
        for state, count in health.actors.items():
            guilds.add_metric([state], count)
        yield guilds
        backlog = max((each.backlog for each in summaries), default=0)
        for name, about, value in (
            ("gateway_up", "1 while every shard is connected.", health.gateway == "up"),
            ("model_up", "1 while the model is loaded.", health.model == "ready"),
            ("longest_mailbox", "Unread mail of the guild that has the most.", backlog),
        ):
            yield GaugeMetricFamily(f"guildmate_{name}", about, value)
        shed = sum(each.shed for each in summaries)
        yield CounterMetricFamily("guildmate_shed", "Events dropped at full mailboxes.", shed)

    async def _scrape(self, _request: web.Request) -> web.Response:
        headers = {"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
        return web.Response(body=generate_latest(self._registry), headers=headers)
