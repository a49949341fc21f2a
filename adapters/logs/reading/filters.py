"""Tests that a record must pass to be shown or counted."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from adapters.logs.reading.records import Record, parse_time, time_of
from models.errors import InputError

LEVELS = ("debug", "info", "warning", "error", "critical")

Test = Callable[[Record], bool]

_AGO = re.compile(r"(\d{1,5}(?:\.\d+)?) ?([smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def has_id(option: str, wanted: str, *fields: str) -> Test:
    id = parse_id(option, wanted)
    return lambda record: id in map(str, map(record.get, fields))


def parse_id(option: str, text: str) -> str:
    id = text.strip().rpartition("/")[2]  # a link to a message or a channel ends in its id
    if not id.isdecimal():
        raise InputError(
            f"{option} {text!r} is not a Discord id. Copy the id or the link from Discord."
        )
    return id


def is_event(patterns: Sequence[str]) -> Test:
    """A name also matches the events under it: "reaction" stands for "reaction.*" too."""
    names = [name.strip().lower() for pattern in patterns for name in pattern.split(",")]
    match = re.compile(
        "|".join(fnmatch.translate(name + ending) for name in names for ending in ("", ".*"))
    ).match
    return lambda record: match(record["event"]) is not None


def is_at_least(level: str) -> Test:
    name = level.strip().lower()
    found = [index for index, each in enumerate(LEVELS) if name and each.startswith(name)]
    if not found:
        raise InputError(f"--level {level!r} is not a level. Use one of {', '.join(LEVELS)}.")
    wanted = LEVELS[found[0] :]
    return lambda record: record.get("level") in wanted


def is_within(since: str | None, until: str | None) -> Test:
    start = _parse_moment("--since", since) if since else datetime.min.replace(tzinfo=UTC)
    end = _parse_moment("--until", until) if until else datetime.max.replace(tzinfo=UTC)
    if start >= end:
        raise InputError("--since is not before --until, so nothing can match. Swap them.")
    return lambda record: (moment := time_of(record)) is not None and start <= moment < end


def _parse_moment(option: str, text: str) -> datetime:
    if match := _AGO.fullmatch(text.strip().lower()):
        return datetime.now(UTC) - timedelta(**{_UNITS[match[2]]: float(match[1])})
    try:
        return parse_time(text.strip().upper())
    except ValueError:
        raise InputError(
            f"{option} {text!r} is not a time. Give one like 2026-03-14, 2026-03-14T15:09 "
            "(UTC unless it has an offset), or how long ago: 90s, 30m, 2h, 7d."
        ) from None
