"""When the chat model is asked about a message too, and what its answer changes."""

from dataclasses import replace

from models.reading.danger import DANGER_FROM, is_danger
from models.reading.reading import Reading

_DANGER_IN_DOUBT_FROM = 0.05
_IN_DOUBT_FROM = 0.3


def is_wanted(reading: Reading) -> bool:
    """Only where danger is possible, or the news may be either very good or very bad."""
    if is_danger(reading):
        return False
    torn = min(reading.chance_of("good"), reading.chance_of("grave")) >= _IN_DOUBT_FROM
    return torn or _DANGER_IN_DOUBT_FROM <= reading.danger < DANGER_FROM


def merge(first: Reading, second: Reading) -> Reading:
    return replace(first, danger=max(first.danger, second.danger))
