"""Reads a chat log, oldest message first, without holding more than a window of it."""

import heapq
import io
import itertools
from collections.abc import Iterator
from pathlib import Path

from adapters.replay.log_formats import read_messages
from adapters.replay.logged_message import LogError, LoggedMessage
from adapters.replay.times import TimeReader
from models.errors import InputError

__all__ = ["LoggedMessage", "read_chat_log"]

# A message that comes up to this many messages late is moved to where its time puts it.
REORDER_WINDOW = 1000
HEAD_BYTES = 64 * 1024  # in which the format has to show


def read_chat_log(path: Path, day_first: bool | None = None) -> Iterator[LoggedMessage]:
    """Times never go backwards. An InputError comes when the reading reaches the fault."""
    try:
        with io.FileIO(path) as file:
            times = TimeReader(day_first)
            yield from _in_order(read_messages(io.BufferedReader(file, HEAD_BYTES), times))
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    except LogError as error:
        raise InputError(f"{path}, {error}.") from None


def _in_order(placed: Iterator[tuple[str, int, LoggedMessage]]) -> Iterator[LoggedMessage]:
    window = [
        (message.time, number, message)
        for _, number, message in itertools.islice(placed, REORDER_WINDOW)
    ]
    _check_start([time for time, _, _ in window])
    heapq.heapify(window)
    latest = 0.0
    for unit, number, message in placed:
        if message.time < latest:
            raise LogError(
                f"{unit} {number}: older than more than {REORDER_WINDOW:,} messages before it. "
                "Sort the log by time, oldest first"
            )
        latest, _, oldest = heapq.heappushpop(window, (message.time, number, message))
        yield oldest
    for _, _, message in sorted(window):
        yield message


def _check_start(times: list[float]) -> None:
    if not times:
        raise LogError("from start to end: no chat messages. Export a channel that has some")
    steps = [later - earlier for earlier, later in itertools.pairwise(times)]
    # Sorting would not mend it: messages within one second or minute would stay reversed.
    if sum(step < 0 for step in steps) > 1 + 4 * sum(step > 0 for step in steps):
        raise LogError("from its start: the newest message comes first. Put the oldest first")
