"""The time, as it is handed to the pure code."""

from typing import NamedTuple

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR


class Moment(NamedTuple):
    """Both are seconds since the epoch, and they differ only once the host's clock has jumped."""

    now: float  # never jumps: for intervals
    wall: float  # follows the host's clock: for sleep hours and the end of a pause


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 0):.0f} s"
    if seconds < 90 * MINUTE:
        return f"{seconds / MINUTE:.0f} min"
    return f"{seconds / HOUR:.1f} h"
