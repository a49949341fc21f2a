"""Decisions and their outcomes as server-sent events. They never carry a message's text."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus

import orjson
from aiohttp import web

from adapters.logs.event_log import Event
from adapters.panel.bot import Bot
from adapters.panel.wire import ApiError, Fields, parse
from adapters.sandbox.server import GUILD_ID as SANDBOX_ID
from models.settings.field_types import Id

MAX_WATCHERS = 20
_RECENT_KEPT = 1000
_WAITING_PER_WATCHER = 100  # one that falls behind loses the oldest
_TICK_SECONDS = 0.1
_TICKS_BETWEEN_PINGS = 150
_STALLED_SECONDS = 30

# What may be shown is listed, so that a new field with text in it stays out.
_FIELDS = (
    *("timestamp", "level", "event", "guild_id", "channel_id", "message_id", "decision_id"),
    *("trigger", "action", "reason", "detail", "emoji", "latency_ms", "mood", "shadow"),
)


class Filter(Fields):
    guild_id: Id | None = None


@dataclass(eq=False, slots=True)
class _Watcher:
    guild_id: str | None
    hidden_id: str | None
    waiting: deque[Event] = field(default_factory=lambda: deque(maxlen=_WAITING_PER_WATCHER))

    def offer(self, event: Event) -> None:
        guild_id = event["guild_id"]
        if guild_id == self.guild_id or (self.guild_id is None and guild_id != self.hidden_id):
            self.waiting.append(event)


class Stream:
    """Actors only append to bounded queues. Each response empties its own on the event loop."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._recent: deque[Event] = deque(maxlen=_RECENT_KEPT)
        self._watchers: tuple[_Watcher, ...] = ()
        self._open = True
        self.table = [web.get("/api/events", self._watch, allow_head=False)]

    def hear(self, event: Event) -> None:
        if "guild_id" in event:
            shown = {name: event[name] for name in _FIELDS if name in event}
            self._recent.append(shown)
            for watcher in self._watchers:
                watcher.offer(shown)

    def close(self) -> None:
        self._open = False

    async def _watch(self, request: web.Request) -> web.StreamResponse:
        guild_id = parse(Filter, dict(request.query)).guild_id
        if guild_id is not None and guild_id != SANDBOX_ID:
            self._bot.guild(guild_id)
        if len(self._watchers) >= MAX_WATCHERS:
            message = f"{MAX_WATCHERS} streams are open already. Close one."
            raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "busy", message)
        watcher = _Watcher(str(guild_id) if guild_id else None, self._bot.playground_id)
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
        self, request: web.Request, response: web.StreamResponse, waiting: deque[Event]
    ) -> None:
        tick = 0
        while self._open and request.transport is not None:
            lines = [self._line(waiting.popleft()) for _ in range(len(waiting))]
            if lines or tick % _TICKS_BETWEEN_PINGS == 0:
                async with asyncio.timeout(_STALLED_SECONDS):
                    await response.write(b"".join(lines) or b": ping\n\n")
            tick += 1
            await asyncio.sleep(_TICK_SECONDS)

    def _line(self, event: Event) -> bytes:
        child = self._bot.core.supervisor.children.get(int(event["guild_id"]))
        channel = child.info.channels.get(int(event.get("channel_id", 0))) if child else None
        names = {"guild": child and child.info.name, "channel": channel and channel.name}
        return b"data: %b\n\n" % orjson.dumps(event | names)
