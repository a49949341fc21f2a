"""Cuts a stream of bytes into log records, counting the lines that are something else."""

import codecs
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import orjson

MAX_LINE_CHARACTERS = 1024 * 1024

# A shorter line cannot nest deeply enough to exhaust the stack when it is printed.
_SHORT_LINE = 500

Record = dict[str, Any]  # "event" is a string; any other field may be missing or of any type


class RecordReader:
    def __init__(self) -> None:
        self.passed_over = 0

    def batches(self, chunks: Iterable[bytes]) -> Iterator[list[Record]]:
        """The records that each chunk completes."""
        unfinished = ""
        for text in codecs.iterdecode(chunks, "utf-8-sig", "replace"):
            *lines, unfinished = (unfinished + text).split("\n")
            unfinished = unfinished[: MAX_LINE_CHARACTERS + 1]
            yield self._parse(lines)
        yield self._parse([unfinished])

    def _parse(self, lines: list[str]) -> list[Record]:
        records = []
        for line in lines:
            try:
                record = orjson.loads(line) if len(line) <= MAX_LINE_CHARACTERS else None
                if len(line) > _SHORT_LINE:
                    orjson.dumps(record)  # refuses more than 255 levels
            except (orjson.JSONDecodeError, orjson.JSONEncodeError):
                record = None
            if isinstance(record, dict) and isinstance(record.get("event"), str):
                records.append(record)
            elif line.strip():
                self.passed_over += 1
        return records


def time_of(record: Record) -> datetime | None:
    try:
        return parse_time(record["timestamp"])
    except (KeyError, TypeError, ValueError):
        return None


def parse_time(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
