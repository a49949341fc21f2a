"""Keeps the guilds' decisions: actors fill a buffer, and the event loop has it written."""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Callable
from functools import partial

from actors.callbacks import Done, Result
from actors.outcomes import GuildChanged, GuildOutcome
from actors.requests import Forget
from adapters.panel.decision_buffer import MAX_WAITING, Buffer
from adapters.panel.decision_rows import MICROSECONDS, RowMaker
from adapters.storage.decisions import EXPIRED_AT_ONCE, Found, Search, SqlDecisions, decisions
from adapters.storage.memory_database import MemoryDatabase
from adapters.subscribers import News
from models.moment import DAY, MINUTE
from models.why_not import WhyNot

ROWS_AT_ONCE = 200  # a save may have to wait for one statement, so each is kept short
UNSTORED_ROWS = 1000  # held in memory for the panel by a host that stores none

_SECONDS_BETWEEN_BATCHES = 0.25  # so a flood costs no more than 800 rows a second
_SECONDS_WHEN_CAUGHT_UP = 2
_SECONDS_BETWEEN_EXPIRIES = 10 * MINUTE
_NEVER = 2**63 - 1


def is_forgetting(news: News) -> bool:
    return isinstance(news, GuildOutcome) and news.outcome == GuildChanged(Forget.__name__)


class DecisionHistory:
    def __init__(
        self, stored: SqlDecisions | None, days: float, now: Callable[[], float] = time.time
    ) -> None:
        self.days = days if stored else 0  # for how long rows are on disk
        self._stored, self._now = stored, now
        self._seconds_shown = (days or 1) * DAY
        if stored and days:
            self._table = stored
        else:
            most_rows = UNSTORED_ROWS if stored else None
            self._table = SqlDecisions(MemoryDatabase(decisions), most_rows=most_rows)
        # Also held while rows go to the table, so that none arrives after it has been forgotten.
        self._lock = threading.RLock()
        self._maker, self._buffer = RowMaker(), Buffer()

    def record(self, news: News) -> None:
        """On any thread."""
        with self._lock:
            if news.guild_id and is_forgetting(news):
                self._maker.forget(news.guild_id)
                self._buffer.forget(news.guild_id)
                self._table.forget(news.guild_id)
            elif row := self._maker.row(news, self._now()):
                self._buffer.add(row)

    async def find(self, search: Search) -> Found | WhyNot:
        self._write(ROWS_AT_ONCE)
        return await _result(partial(self._table.find, search._replace(after=self._oldest_id())))

    async def keep_writing(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_WHEN_CAUGHT_UP)
            while self._buffer:
                await _result(partial(self._write, ROWS_AT_ONCE))
                await asyncio.sleep(_SECONDS_BETWEEN_BATCHES)
                if len(self._buffer) < ROWS_AT_ONCE:
                    break

    async def keep_expiring(self) -> None:
        while True:
            await self.expire()
            await asyncio.sleep(_SECONDS_BETWEEN_EXPIRIES)

    async def expire(self) -> None:
        await _expire(self._table, self._oldest_id())
        if self._stored and not self.days:
            await _expire(self._stored, _NEVER)

    def close(self) -> None:
        self._write(MAX_WAITING)

    def _oldest_id(self) -> int:
        return int((self._now() - self._seconds_shown) * MICROSECONDS)

    def _write(self, most: int, done: Done[None] | None = None) -> None:
        """Rows that the database does not take are dropped. The store logs why."""
        with self._lock:
            if rows := self._buffer.take(most):
                self._table.add(rows, done)
            elif done:
                done(None)


async def _expire(table: SqlDecisions, before: int) -> None:
    while await _result(partial(table.expire, before)) == EXPIRED_AT_ONCE:
        await asyncio.sleep(0.01)


async def _result(start: Callable[[Done[Result]], object]) -> Result | WhyNot:
    future: concurrent.futures.Future[Result | WhyNot] = concurrent.futures.Future()
    future.set_running_or_notify_cancel()  # so that it may be answered after the wait has ended
    start(future.set_result)
    return await asyncio.wrap_future(future)
