"""Hands the guilds' outcomes, and the host's own log lines, to whoever has subscribed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import structlog

from actors.outcomes import GuildOutcome


@dataclass(frozen=True, slots=True)
class HostNotice:
    """A log line that is not a guild's outcome, such as a crash or a lost connection."""

    event: str
    level: str
    time: float
    guild_id: int | None
    reason: str | None
    detail: str | None


News = GuildOutcome | HostNotice
Subscriber = Callable[[News], object]  # runs on the publisher's thread, and must not block

_FAILED = "subscriber.failed"


class Subscribers:
    def __init__(self) -> None:
        self._subscribers: tuple[Subscriber, ...] = ()

    @contextmanager
    def subscribed(self, *subscribers: Subscriber) -> Iterator[None]:
        self._subscribers = (*self._subscribers, *subscribers)
        try:
            yield
        finally:
            self._subscribers = tuple(each for each in self._subscribers if each not in subscribers)

    def publish(self, news: News) -> None:
        for subscriber in self._subscribers:
            try:
                subscriber(news)
            except Exception:  # which must not crash the actor that published
                if not (isinstance(news, HostNotice) and news.event == _FAILED):
                    structlog.get_logger().exception("subscriber.failed")
