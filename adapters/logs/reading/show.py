"""Takes a log through the filters to standard output."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from adapters.logs.reading import lines
from adapters.logs.reading.filters import Test
from adapters.logs.reading.records import Record, RecordReader
from adapters.logs.reading.source import read_chunks
from adapters.logs.reading.story import Story
from adapters.logs.reading.summary import Summary


def show_log(
    path: Path | None,
    tests: Sequence[Test],
    *,
    follow: bool,
    story: Story | None,
    summarise: bool,
    as_json: bool,
) -> None:
    reader = RecordReader()
    batches = _selected(reader.batches(read_chunks(path, follow=follow)), story, tests)
    try:
        if summarise:
            _print_summary(batches, as_json)
        elif not _print_records(batches, _choose_format(story, as_json)):
            print("No record matched.", file=sys.stderr)
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain about the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return
    if reader.passed_over:
        print(f"Lines passed over, not being log records: {reader.passed_over:,}", file=sys.stderr)


def _selected(
    batches: Iterable[list[Record]], story: Story | None, tests: Sequence[Test]
) -> Iterator[list[Record]]:
    for batch in batches:
        records = story.select(batch) if story else batch
        for test in tests:
            records = list(filter(test, records))
        if records:
            yield records


def _choose_format(story: Story | None, as_json: bool) -> Callable[[Record], str]:
    if as_json:
        return lines.as_json
    if story:
        return story.tell
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return lines.coloured if in_colour else lines.readable


def _print_records(batches: Iterable[list[Record]], to_line: Callable[[Record], str]) -> bool:
    printed = False
    with contextlib.suppress(KeyboardInterrupt):
        for records in batches:
            printed = True
            _print("\n".join(map(to_line, records)))
    return printed


def _print_summary(batches: Iterable[list[Record]], as_json: bool) -> None:
    summary = Summary()
    with contextlib.suppress(KeyboardInterrupt):  # how a followed log ends
        for records in batches:
            for record in records:
                summary.add(record)
    _print(lines.as_json(summary.as_dict()) if as_json else summary.as_text())


def _print(text: str) -> None:
    sys.stdout.buffer.write(f"{text}\n".encode())
    sys.stdout.buffer.flush()
