"""A nightly span of local time, such as 23:00-07:00."""

import re
from datetime import datetime, time, timedelta
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

_TIME = r"(\d{1,2})(?:[:.h]?(\d\d))?\s*(am|pm)?"
_SPAN = re.compile(rf"{_TIME}\s*(?:-|–|—|to)\s*{_TIME}", re.IGNORECASE)
_IN_FULL = re.compile(r"\d\d\D?\d\d\D+\d\d\D?\d\d")  # plainly the 24-hour clock


@lru_cache(maxsize=1024)
def parse_span(text: str) -> tuple[time, time]:
    match = _SPAN.fullmatch(text.strip())
    if match is None:
        raise ValueError("write a start and an end, such as 23:00-07:00, or 'off'")
    if bool(match[3]) != bool(match[6]):
        raise ValueError("give am or pm for both times, or for neither")
    start, end = _time(*match.group(1, 2, 3)), _time(*match.group(4, 5, 6))
    if start == end:
        raise ValueError("the start and the end are the same time")
    return start, end


def doubt_about(text: str) -> str | None:
    """11-7 reads as 20 hours from 11 in the morning, which is seldom what was meant."""
    match = _SPAN.fullmatch(text.strip())
    if match is None or match[3] or match[6] or _IN_FULL.fullmatch(text.strip()):
        return None
    start, end = parse_span(text)
    if not (1 <= end.hour <= start.hour <= 12 and end < start):
        return None
    evening = start.replace(hour=(start.hour + 12) % 24)
    afternoon = end.replace(hour=end.hour % 12 + 12)
    return (
        f"{text.strip()} could mean the night or the day. Write {evening:%H:%M}-{end:%H:%M} for "
        f"the night or {start:%H:%M}-{afternoon:%H:%M} for the day, or add am and pm"
    )


def _time(hours: str, minutes: str | None, half: str | None) -> time:
    hour = int(hours)
    if hour > (12 if half else 24):
        raise ValueError(f"there is no hour {hours}{half or ''}")
    if int(minutes or 0) > 59:
        raise ValueError(f"there is no minute {minutes}")
    if half:
        hour = hour % 12 + (12 if half.lower() == "pm" else 0)
    return time(hour % 24, int(minutes or 0))


@cache
def zone_names() -> dict[str, str]:
    """Every time zone's name, by its lower-case spelling."""
    return {name.lower(): name for name in sorted(available_timezones())}


def sleep_ends(span: str, zone: str, wall: float) -> float | None:
    """When the sleep that is going on at `wall` ends, or None outside the span."""
    start, end = parse_span(span)
    local = datetime.fromtimestamp(wall, ZoneInfo(zone))
    clock = local.time()
    if not (start <= clock < end if start < end else clock >= start or clock < end):
        return None
    day = local.date() + timedelta(days=clock >= end)
    return datetime.combine(day, end.replace(fold=local.fold), local.tzinfo).timestamp()
