"""One guild's `schedule.Scheduler`, run on the actors' clock.

schedule reads local wall time, which a daylight-saving change would stall. So each job's
`next_run` is set and checked here.
"""

import datetime
import zlib
from collections.abc import Callable

import schedule
import structlog

from actors.runtime.actor import Clock

_EPOCH = datetime.datetime(1970, 1, 1)  # noqa: DTZ001 - schedule works in naive times
# Guilds wake in groups, since a process that wakes for each one spends most of its time waking.
_SLOT_SECONDS = 10


def _as_datetime(seconds: float) -> datetime.datetime:
    return _EPOCH + datetime.timedelta(0, seconds)


class Timers:
    def __init__(self, clock: Clock, guild_id: int) -> None:
        self._clock = clock
        self._guild_id = guild_id
        self._scheduler = schedule.Scheduler()
        self._jobs: dict[str, schedule.Job] = {}
        self.next_due: float | None = None

    def keep(self, name: str, seconds: float | None, run: Callable[[], object]) -> None:
        """Has the job `{name}_{guild_id}` run at that interval, or not at all for None."""
        interval = None if seconds is None else max(1, round(seconds))
        job = self._jobs.get(name)
        if (job.interval if job else None) == interval:
            return
        if job is not None:
            self._scheduler.cancel_job(self._jobs.pop(name))
        if interval is not None:
            job = self._scheduler.every(interval).seconds.do(self._guarded, name, run)
            job.next_run = _as_datetime(self._first_run(name, interval))
            self._jobs[name] = job.tag(f"{name}_{self._guild_id}")
        self._find_next()

    def run_due(self) -> None:
        now = self._clock.now()
        for job in sorted(job for job in self._scheduler.get_jobs() if _due(job) <= now):
            job.run()  # type: ignore[no-untyped-call]
            job.next_run = _as_datetime(now + job.interval)
        self._find_next()

    def due_times(self) -> dict[str, float]:
        return {f"{name}_{self._guild_id}": _due(job) for name, job in self._jobs.items()}

    def _first_run(self, name: str, interval: int) -> float:
        """Each guild has a fixed place in the interval: staggered, and the same after a restart."""
        phase = zlib.crc32(f"{name}_{self._guild_id}".encode()) / 2**32 * interval
        if interval >= _SLOT_SECONDS**2:
            phase -= phase % _SLOT_SECONDS
        now = self._clock.now()
        return now + interval - (now - phase) % interval

    def _find_next(self) -> None:
        # A millisecond late, so that rounding never wakes the actor just before a job is due.
        self.next_due = _due(min(self._jobs.values())) + 0.001 if self._jobs else None

    def _guarded(self, name: str, run: Callable[[], object]) -> None:
        try:
            run()
        except Exception:  # a job that raises would stay due and starve the others
            guild_id = str(self._guild_id)
            structlog.get_logger().exception("timer.failed", guild_id=guild_id, reason=name)


def _due(job: schedule.Job) -> float:
    assert job.next_run is not None
    return (job.next_run - _EPOCH).total_seconds()
