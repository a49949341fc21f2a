"""Watches REST traffic: keeps it under Discord's limits, and learns Discord's time from it."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import aiohttp

from actors.ports import Place, Use
from actors.runtime.actor import Clock
from models.moment import MINUTE
from models.recent import Recent
from models.why_not import Failure, WhyNot

# Discord allows 50 requests a second, and bans an address at 10,000 invalid ones in 10 minutes.
REQUESTS_PER_SECOND = 40
_BURST = 5
MAX_INVALID_REQUESTS = 1000
_INVALID_WINDOW = 10 * MINUTE
REFUSALS_BEFORE_PAUSE = 3
_PAUSE_AFTER_REFUSALS = MINUTE
SECONDS_ON_THE_WIRE = 20

_COOLING_OFF = Failure(
    "cooling_off", "Discord refused many requests lately, so the bot is waiting a few minutes."
)


class CalledBackError(Exception):
    def __init__(self, may_have_arrived: bool) -> None:
        self.may_have_arrived = may_have_arrived


@dataclass(slots=True)
class _Watch:
    is_called_back: Callable[[], bool]
    timeout: asyncio.Timeout
    may_have_arrived: bool = False


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


class Traffic:
    def __init__(self, clock: Clock) -> None:
        self.discord_ahead = 0.0  # seconds by which Discord's clock leads ours
        self.trace = aiohttp.TraceConfig()
        self.trace.on_request_start.append(_on_request)
        self.trace.on_request_end.append(self._on_response)
        self.trace.on_response_chunk_received.append(_off_the_wire)
        self.trace.on_request_exception.append(_off_the_wire)
        self._clock = clock
        self._next_turn = 0.0
        self._invalid: deque[float] = deque(maxlen=MAX_INVALID_REQUESTS)
        self._refusals: Recent[tuple[Place, Use], tuple[int, float, WhyNot]] = Recent(10_000)

    @asynccontextmanager
    async def watching(self, is_called_back: Callable[[], bool]) -> AsyncIterator[None]:
        """For one call of discord.py, which may wait and try again several times.

        Each try can be called back before it leaves, and times out on the wire. It is never
        cancelled in between, as a cancellation during a global 429 wait hangs all later requests.
        """
        await self._wait_for_turn()
        async with asyncio.timeout(None) as timeout:
            token = _watch.set(_Watch(is_called_back, timeout))
            try:
                yield
            finally:
                _watch.reset(token)

    async def _wait_for_turn(self) -> None:
        now = self._clock.now()
        self._next_turn = max(self._next_turn, now - _BURST / REQUESTS_PER_SECOND)
        self._next_turn += 1 / REQUESTS_PER_SECOND
        if self._next_turn > now:
            await asyncio.sleep(self._next_turn - now)

    def cooling_off(self) -> WhyNot | None:
        full = len(self._invalid) == MAX_INVALID_REQUESTS
        too_many = full and self._clock.now() - self._invalid[0] < _INVALID_WINDOW
        return _COOLING_OFF if too_many else None

    def obstacle(self, place: Place, use: Use) -> WhyNot | None:
        if cooling_off := self.cooling_off():
            return cooling_off
        now = self._clock.now()
        count, last, failure = self._refusals.get((place, use), (0, 0.0, None))
        paused = count >= REFUSALS_BEFORE_PAUSE and now - last < _PAUSE_AFTER_REFUSALS
        return failure if paused else None

    def note(self, place: Place, use: Use, failure: WhyNot | None) -> None:
        if failure is None:
            self._refusals.pop((place, use), None)
        elif failure.reason in ("missing_access", "missing_permission", "unknown_channel"):
            count = self._refusals.get((place, use), (0,))[0]
            self._refusals.put((place, use), (count + 1, self._clock.now(), failure))

    def permissions_changed(self, guild_id: int) -> None:
        for key in [key for key in self._refusals if key[0].guild_id == guild_id]:
            del self._refusals[key]

    async def _on_response(
        self, _session: object, _context: object, exchange: aiohttp.TraceRequestEndParams
    ) -> None:
        response, now = exchange.response, self._clock.now()
        if (watch := _watch.get()) and response.status >= 500:
            watch.may_have_arrived = True
        excused = response.headers.get("X-RateLimit-Scope") == "shared"
        if response.status in (401, 403, 429) and not excused:
            self._invalid.append(now)
        if date := response.headers.get("Date"):
            ahead = parsedate_to_datetime(date).timestamp() + 0.5 - now
            # The header counts whole seconds, so a small difference says nothing.
            self.discord_ahead = ahead if abs(ahead) > 3 else 0.0


async def _on_request(*_exchange: object) -> None:
    if watch := _watch.get():
        if watch.is_called_back():
            raise CalledBackError(watch.may_have_arrived)
        watch.timeout.reschedule(asyncio.get_running_loop().time() + SECONDS_ON_THE_WIRE)


async def _off_the_wire(*_exchange: object) -> None:
    if (watch := _watch.get()) and not watch.timeout.expired():
        watch.timeout.reschedule(None)
