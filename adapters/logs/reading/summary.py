"""Counts and latency percentiles over any number of records, in bounded memory."""

import bisect
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from adapters.logs.reading.records import Record
from adapters.terminal_text import harmless

MAX_DISTINCT_NAMES = 1000
ROWS_SHOWN = 10

_PERCENTILES = {"p50": 50, "p90": 90, "p95": 95, "p99": 99, "max": 100}
_MAX_LATENCY_MS = 1e9
_TITLES = {
    "events": "Events",
    "reactions": "Reactions, by trigger",
    "emoji": "Top emoji",
    "messages": "Messages, by action",
    "silences": "Reasons for staying silent",
    "skips": "Reasons for skipping",
    "errors": "Errors",
}


class Summary:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = {table: Counter() for table in _TITLES}
        self._latencies: defaultdict[str, Counter[float]] = defaultdict(Counter)
        self._first = self._last = ""
        self._shadow = 0

    def add(self, record: Record) -> None:
        get, event = record.get, record["event"]
        name = self._count("events", event)
        if event == "reaction.added":
            self._count("reactions", get("trigger"))
            self._count("emoji", get("emoji"))
            self._shadow += get("shadow") is True
        elif event == "message.sent":
            self._count("messages", get("action"))
            self._shadow += get("shadow") is True
        elif event == "decision" and get("action") == "none":
            self._count("silences", get("reason"))
        elif event.endswith(".skipped"):
            self._count("skips", f"{event} {get('reason') or ''}")
        elif event.endswith(".failed") or get("level") in ("error", "critical"):
            causes = (event, get("reason"), get("code"), get("logger"))
            self._count("errors", " ".join(str(cause) for cause in causes if cause))
        latency = get("latency_ms")
        if isinstance(latency, int | float) and 0 <= latency < _MAX_LATENCY_MS:
            # Three significant digits keep the number of distinct values small.
            self._latencies[name][float(f"{round(latency, 1):.3g}")] += 1
        if (timestamp := get("timestamp")) and isinstance(timestamp, str):
            if timestamp > self._last:
                self._last = timestamp
            if timestamp < self._first or not self._first:
                self._first = timestamp

    def _count(self, table: str, value: object) -> str:
        counts, name = self._counts[table], str(value or "unknown")[:100].rstrip()
        if name not in counts and len(counts) >= MAX_DISTINCT_NAMES:
            name = "other"
        counts[name] += 1
        return name

    def as_dict(self) -> dict[str, Any]:
        return {
            "records": self._counts["events"].total(),
            "first": self._first or None,
            "last": self._last or None,
            "shadow": self._shadow,
            **{table: dict(counts.most_common()) for table, counts in self._counts.items()},
            "latency_ms": {
                event: _percentiles(counts) for event, counts in sorted(self._latencies.items())
            },
        }

    def as_text(self) -> str:
        return "\n".join(map(harmless, self._lines()))

    def _lines(self) -> Iterator[str]:
        span = f", from {self._first} to {self._last}" if self._first else ""
        yield f"{self._counts['events'].total():,} records{span}"
        if self._shadow:
            yield f"{self._shadow:,} of the reactions and messages were in shadow mode"
        for table, counts in self._counts.items():
            if counts:
                yield from ("", f"{_TITLES[table]} ({counts.total():,})")
                yield from _rows(counts)
        if self._latencies:
            yield from ("", f"{'Latency in ms':22}" + _columns("count", *_PERCENTILES))
            for event, figures in self.as_dict()["latency_ms"].items():
                yield f"  {event:20}" + _columns(*(f"{n:,.10g}" for n in figures.values()))


def _rows(counts: Counter[str]) -> Iterator[str]:
    rows = counts.most_common(ROWS_SHOWN)
    if rest := counts.total() - sum(count for _, count in rows):
        rows.append((f"({len(counts) - ROWS_SHOWN:,} more)", rest))
    for name, count in rows:
        yield f"{count:>11,} {count / counts.total():>5.0%}  {name}"


def _columns(*cells: str) -> str:
    return "".join(f"{cell:>10}" for cell in cells)


def _percentiles(counts: Counter[float]) -> dict[str, float]:
    """By nearest rank."""
    values, total = sorted(counts), counts.total()
    ranks = list(itertools.accumulate(counts[value] for value in values))
    return {"count": total} | {
        name: values[bisect.bisect_left(ranks, math.ceil(total * percent / 100))]
        for name, percent in _PERCENTILES.items()
    }
