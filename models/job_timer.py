"""Learns how long a model takes over one kind of job, so that none is started in vain."""

from collections import deque
from statistics import fmean

_JOBS_REMEMBERED = 8
_MARGIN = 1.25
# More at once than finish in this time would only make every one of them later.
_LONGEST_SHARED_SECONDS = 90
# An idle model tries a job with this share of its time left, or one slow job could silence it.
_ALWAYS_TRIED_SHARE = 0.6


class JobTimer:
    """Jobs that run together are each charged an equal share of the time."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=_JOBS_REMEMBERED)
        self._usual = 0.0
        self._running: dict[int, tuple[float, float]] = {}  # `_charged` at its start; its deadline
        self._charged = self._charged_at = 0.0

    @property
    def running(self) -> int:
        return len(self._running)

    def start(self, job_id: int, deadline: float, now: float) -> None:
        self._charge(now)
        self._running[job_id] = (self._charged, deadline)

    def end(self, job_id: int, finished: bool, now: float) -> None:
        self._charge(now)
        took = self._charged - self._running.pop(job_id)[0]
        if finished or took > self._usual:  # an unfinished job would have taken longer still
            self._recent.append(took if finished else took * _MARGIN)
            self._usual = fmean(self._recent)

    def has_room(self, now: float) -> bool:
        """Whether those that are running would still finish in time beside one more."""
        self._charge(now)
        sharing = self.running + 1
        if self._running and self._usual * sharing > _LONGEST_SHARED_SECONDS:
            return False
        return all(
            now + (self._usual * _MARGIN - (self._charged - started)) * sharing <= deadline
            for started, deadline in self._running.values()
        )

    def can_finish(self, seconds_left: float, seconds_allowed: float) -> bool:
        if not self._running and seconds_left >= _ALWAYS_TRIED_SHARE * seconds_allowed:
            return True
        return seconds_left > self._usual * _MARGIN * (self.running + 1)

    def _charge(self, now: float) -> None:
        if self._running:
            self._charged += (now - self._charged_at) / self.running
        self._charged_at = now
