"""The stored decisions, a page at a time."""

import asyncio
import time
from collections.abc import AsyncIterator
from http import HTTPStatus
from typing import Any

from aiohttp import web
from pydantic import Field

from actors.outcomes import GuildKind, GuildOutcome
from adapters.actor_system import ANSWER_SECONDS
from adapters.cli.lifetime import in_background
from adapters.logs.event_log import timestamp
from adapters.message_link import message_link, parse_message
from adapters.panel.bot import Bot
from adapters.panel.decision_history import DecisionHistory
from adapters.panel.decision_rows import MICROSECONDS
from adapters.panel.decision_words import RULES, rule_name
from adapters.panel.wire import ApiError, Fields, parse, reply
from adapters.storage.decisions import Kind, Row, Search, SqlDecisions
from adapters.subscribers import News
from models.errors import InputError
from models.settings.field_types import Id
from models.why_not import WhyNot

_SHOWN_KINDS = (GuildKind.DISCORD, GuildKind.SANDBOX)
_IDS = ("id", "guild_id", "channel_id", "thread_id", "message_id", "sent_id")
_OUTCOMES = {
    "reaction.added": "done",
    "message.sent": "done",
    "reaction.skipped": "skipped",
    "message.skipped": "skipped",
    "reaction.failed": "failed",
    "message.failed": "failed",
    "decision": "silent",
}


class Filters(Fields):
    guild_id: Id | None = None
    channel_id: Id | None = None
    reason: str | None = Field(default=None, pattern=r"^[\w.]+$", max_length=64)
    message: str | None = Field(default=None, max_length=300)  # its link or id
    routine: bool = True
    before: Id | None = None
    per_page: int = Field(default=50, ge=1, le=200)


class DecisionRoutes:
    def __init__(self, bot: Bot, stored: SqlDecisions | None, keep_days: float) -> None:
        self._bot, self._started = bot, time.time()
        self._history = DecisionHistory(stored, keep_days)
        self.table = [web.get("/api/decisions", self._list)]

    def hear(self, news: News) -> None:
        if isinstance(news, GuildOutcome):
            kind = news.guild_kind
        elif news.guild_id and (guild := self._bot.actors.guilds.summary(news.guild_id)):
            kind = guild.kind
        else:
            return
        if kind in _SHOWN_KINDS:
            self._history.record(news)

    async def running(self, _app: web.Application) -> AsyncIterator[None]:
        jobs = (self._history.keep_writing, self._history.keep_expiring)
        tasks = [asyncio.create_task(in_background("decisions", job)) for job in jobs]
        yield
        for task in tasks:
            task.cancel()
        self._history.close()

    async def _list(self, request: web.Request) -> web.Response:
        filters = parse(Filters, dict(request.query))
        found = await self._history.find(self._search(filters))
        if isinstance(found, WhyNot):
            raise ApiError(HTTPStatus.SERVICE_UNAVAILABLE, found.reason, found.detail)
        rows = found.rows[: filters.per_page]
        reasons = found.reasons if filters.guild_id else RULES
        labels = self._bot.names().labels
        return reply(
            {
                "decisions": [self._view(row, labels.get(row.guild_id)) for row in rows],
                "older": str(rows[-1].id) if len(found.rows) > len(rows) else None,
                "rules": {each: rule_name(each) for each in sorted(reasons, key=rule_name)},
                "stored_days": self._history.days,
            }
        )

    def _search(self, filters: Filters) -> Search:
        if filters.guild_id:
            self._bot.guild(filters.guild_id)
        elif filters.channel_id:
            raise InputError("channel_id: give the server's guild_id with it.")
        message = parse_message(filters.message) if filters.message else None
        if message and filters.guild_id and message.guild_id not in (None, filters.guild_id):
            raise InputError("message: that message is in another server. Look in All Servers.")
        return Search(
            limit=filters.per_page + 1,  # the last shows whether there is an older page
            before=filters.before,
            guild_id=filters.guild_id,
            channel_id=filters.channel_id,
            reason=filters.reason and filters.reason.lower(),
            message_id=message.message_id if message else None,
            routine=filters.routine,
        )

    def _view(self, row: Row, guild_label: str | None) -> dict[str, Any]:
        guild = self._bot.actors.guilds.summary(row.guild_id)
        channel = guild.info.channels.get(row.channel_id or 0) if guild else None
        place = row.thread_id or row.channel_id

        def link(message_id: int | None) -> str | None:
            if not (self._bot.gateway and place and message_id):
                return None
            return message_link(row.guild_id, place, message_id)

        view = row._asdict()
        del view["kind"]
        return view | {
            **{name: str(view[name]) if view[name] else None for name in _IDS},
            "timestamp": timestamp(row.id / MICROSECONDS),
            "outcome": self._outcome(row),
            "rule": rule_name(row.reason),
            "guild": guild_label,
            "channel": channel and channel.name,
            "link": link(row.message_id),
            "sent_link": None if row.shadow else link(row.sent_id),
        }

    def _outcome(self, row: Row) -> str | None:
        if row.kind != Kind.UNDER_WAY:
            return _OUTCOMES.get(row.event)
        is_recent = row.id / MICROSECONDS > max(self._started, time.time() - ANSWER_SECONDS)
        return "working" if is_recent else "interrupted"
