"""Decisions and outcomes as server-sent events, for programs. They never carry a message's text."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, NamedTuple

import orjson
from aiohttp import web

from actors.outcomes import GuildKind, GuildOutcome
from adapters.logs.event_log import timestamp
from adapters.logs.outcome_log import log_event
from adapters.panel.bot import Bot
from adapters.panel.decision_history import is_forgetting
from adapters.panel.wire import ApiError, Fields, parse
from adapters.subscribers import News
from models.chat.messages import DIRECT_MESSAGES
from models.settings.field_types import Id

MAX_WATCHERS = 20
_RECENT_KEPT = 1000
_WAITING_PER_WATCHER = 100  # one that falls behind loses the oldest
_TICK_SECONDS = 0.1
_TICKS_BETWEEN_PINGS = 150
_STALLED_SECONDS = 30

# What may be shown is listed, so that a new field with text in it stays out.
_FIELDS = (
    *("channel_id", "message_id", "decision_id", "trigger", "action"),
    *("reason", "detail", "emoji", "latency_ms", "mood", "shadow"),
)


class _Shown(NamedTuple):
    guild_id: int
    in_playground: bool
    time: float
    level: str
    event: str
    fields: dict[str, Any]


class Filter(Fields):
    guild_id: Id | None = None


@dataclass(eq=False, slots=True)
class _Watcher:
    guild_id: int | None
    waiting: deque[_Shown] = field(default_factory=lambda: deque(maxlen=_WAITING_PER_WATCHER))

    def offer(self, shown: _Shown) -> None:
        if shown.guild_id == self.guild_id or (self.guild_id is None and not shown.in_playground):
            self.waiting.append(shown)


class Stream:
    """Actors only append to bounded queues. Each response empties its own on the event loop."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._recent: deque[_Shown] = deque(maxlen=_RECENT_KEPT)
        self._watchers: tuple[_Watcher, ...] = ()
        self._open = True
        self.table = [web.get("/api/events", self._watch, allow_head=False)]

    def hear(self, news: News) -> None:
        if news.guild_id is None or news.guild_id == DIRECT_MESSAGES:
            return
        if is_forgetting(news):
            kept = (each for each in self._recent.copy() if each.guild_id != news.guild_id)
            self._recent = deque(kept, maxlen=_RECENT_KEPT)
        if isinstance(news, GuildOutcome):
            level, event, fields = log_event(news.outcome)
            fields = {name: fields[name] for name in _FIELDS if name in fields}
            self._show(news.guild_id, news.time, level, event, fields)
        else:
            words = {"reason": news.reason, "detail": news.detail}
            fields = {name: text for name, text in words.items() if text}
            self._show(news.guild_id, news.time, news.level, news.event, fields)

    def _show(
        self, guild_id: int, time: float, level: str, event: str, fields: dict[str, Any]
    ) -> None:
        guild = self._bot.actors.guilds.summary(guild_id)
        in_playground = guild is not None and guild.kind is GuildKind.PLAYGROUND
        shown = _Shown(guild_id, in_playground, time, level, event, fields)
        self._recent.append(shown)
        for watcher in self._watchers:
            watcher.offer(shown)

    def close(self) -> None:
        self._open = False

    async def _watch(self, request: web.Request) -> web.StreamResponse:
        guild_id = parse(Filter, dict(request.query)).guild_id
        if guild_id is not None:
            self._bot.guild(guild_id, playground_too=True)
        if len(self._watchers) >= MAX_WATCHERS:
            message = f"{MAX_WATCHERS} streams are open already. Close one."
            raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "busy", message)
        watcher = _Watcher(guild_id)
        for event in self._recent.copy():
            watcher.offer(event)
        response = web.StreamResponse(
            headers={"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
        )
        self._watchers = (*self._watchers, watcher)
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
                await self._send_until_closed(request, response, watcher.waiting)
        except TimeoutError:
            if request.transport:
                request.transport.abort()
        finally:
            self._watchers = tuple(each for each in self._watchers if each is not watcher)
        return response

    async def _send_until_closed(
        self, request: web.Request, response: web.StreamResponse, waiting: deque[_Shown]
    ) -> None:
        tick = 0
        while self._open and request.transport is not None:
            lines = [self._line(waiting.popleft()) for _ in range(len(waiting))]
            if lines or tick % _TICKS_BETWEEN_PINGS == 0:
                async with asyncio.timeout(_STALLED_SECONDS):
                    await response.write(b"".join(lines) or b": ping\n\n")
            tick += 1
            await asyncio.sleep(_TICK_SECONDS)

    def _line(self, shown: _Shown) -> bytes:
        guild = self._bot.actors.guilds.summary(shown.guild_id)
        channel = guild.info.channels.get(int(shown.fields.get("channel_id", 0))) if guild else None
        line = {
            "timestamp": timestamp(shown.time),
            "level": shown.level,
            "event": shown.event,
            "guild_id": str(shown.guild_id),
            **shown.fields,
            "guild": guild and guild.info.name,
            "channel": channel and channel.name,
        }
        return b"data: %b\n\n" % orjson.dumps(line)
