"""The time, as it is handed to the pure code."""

import re
from typing import NamedTuple

from models.errors import InputError

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_UNITS = {"minutes": MINUTE, "mins": MINUTE, "seconds": 1, "secs": 1, "hours": HOUR, "hrs": HOUR}
_UNITS |= {"days": DAY, "weeks": 7 * DAY}
_SPOKEN = (
    ("day", DAY, 2 * DAY),
    ("hour", HOUR, 90 * MINUTE),
    ("minute", MINUTE, MINUTE - 0.5),
    ("second", 1, 0),
)
_AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?)\s*([a-z]*)\s*")


class Moment(NamedTuple):
    """Both are seconds since the epoch, and they differ only once the host's clock has jumped."""

    now: float  # never jumps: for intervals
    wall: float  # follows the host's clock: for sleep hours and the end of a pause


def duration(seconds: float) -> str:
    unit, length = next(
        (unit, length) for unit, length, used_from in _SPOKEN if max(seconds, 0) >= used_from
    )
    amount = round(max(seconds, 0) / length, 1 if length >= HOUR else 0)
    return "1 hour" if (unit, amount) == ("minute", 60) else counted(amount, unit)


def counted(amount: float, noun: str) -> str:
    return f"{amount:,.12g} {noun}{'' if amount == 1 else 's'}"


def parse_duration(text: str) -> float:
    """Seconds from "90", "1h30m" or "2 days". A bare number is minutes."""
    typed = text.strip().lower()
    amounts = [
        (
            float(amount.replace(",", ".")),
            [s for name, s in _UNITS.items() if name.startswith(unit)],
        )
        for amount, unit in _AMOUNT.findall(typed)
    ]
    if not amounts or _AMOUNT.sub("", typed) or not all(units for _, units in amounts):
        raise InputError("That is not a duration. Write it like 30m, 2h or 1 day.")
    return sum(amount * units[0] for amount, units in amounts)
