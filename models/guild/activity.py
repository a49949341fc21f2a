"""Hourly counts of what went on in a guild, for the panel's chart."""

from collections import Counter
from typing import Literal

from models.moment import HOUR
from models.recent import Recent

HOURS_KEPT = 24
Count = Literal["heard", "reacted", "spoke"]


class Activity:
    def __init__(self) -> None:
        self._hours: Recent[int, Counter[Count]] = Recent(HOURS_KEPT)

    def count(self, kind: Count, wall: float) -> None:
        hour = int(wall // HOUR)
        if hour not in self._hours:
            self._hours.put(hour, Counter())
        self._hours[hour][kind] += 1

    def series(self, kind: Count, wall: float) -> tuple[int, ...]:
        """One count an hour, ending with the current one."""
        last = int(wall // HOUR)
        hours = range(last - HOURS_KEPT + 1, last + 1)
        return tuple(self._hours[hour][kind] if hour in self._hours else 0 for hour in hours)
