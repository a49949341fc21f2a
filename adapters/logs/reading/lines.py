"""One record as one line for a terminal. No control character in a value gets through."""

import orjson

from adapters.logs.reading.records import Record
from adapters.terminal_text import harmless

_SET_APART = frozenset({"timestamp", "level", "event", "detail", "exception"})
_COLOURS = {"debug": "2", "warning": "33", "error": "31", "critical": "1;31"}


def as_json(record: Record) -> str:
    return harmless(orjson.dumps(record).decode())


def readable(record: Record) -> str:
    get = record.get
    fields = " ".join([f"{key}={value}" for key, value in record.items() if key not in _SET_APART])
    line = f"{clock_of(record):19} {get('level', '')!s:8} {record['event']:16} {fields}".rstrip()
    if "detail" in record:
        line = f"{line} | {record['detail']}"
    return harmless(line) + traceback_of(record)


def coloured(record: Record) -> str:
    colour = _COLOURS.get(str(record.get("level")))
    return f"\x1b[{colour}m{readable(record)}\x1b[0m" if colour else readable(record)


def clock_of(record: Record) -> str:
    return str(record.get("timestamp", ""))[:19].replace("T", " ")


def traceback_of(record: Record) -> str:
    if not record.get("exception"):
        return ""
    return "".join(f"\n    {harmless(line)}" for line in str(record["exception"]).splitlines())
