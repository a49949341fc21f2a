"""The rows of DiscordChatExporter's CSV, as exported or as a spreadsheet saved it again."""

import csv
import io
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from adapters.replay.logged_message import MAX_MESSAGE_BYTES, LogError

_FIELDS = {"authorid": "author_id", "author": "author", "date": "time", "content": "text"}
_NEEDED = {"author", "time", "text"}
_HEADER_WITHIN_LINES = 20
_REMEDY = "Export the chat again, or save it as CSV in UTF-8"


class Header(NamedTuple):
    line: int
    delimiter: str
    fields: list[str | None]  # by column


def find_header(head: bytes) -> Header | None:
    for number, line in enumerate(head.splitlines()[:_HEADER_WITHIN_LINES], 1):
        if line.lstrip().startswith((b"{", b"[{")):
            break
        for delimiter in ",;\t|":
            fields = _fields(line.decode(errors="replace").split(delimiter))
            if _NEEDED.issubset(fields):
                return Header(number, delimiter, fields)
    return None


def csv_rows(file: io.BufferedReader, header: Header) -> Iterator[tuple[int, object]]:
    """Each after the number of its first line, with the keys that JSON Lines have."""
    size = 0

    def lines(text: io.TextIOWrapper) -> Iterator[str]:
        nonlocal size
        while line := text.readline(MAX_MESSAGE_BYTES):
            size += len(line.encode())  # raises for bytes that were not UTF-8
            if size >= MAX_MESSAGE_BYTES:
                raise csv.Error("a row is longer than 1 MB")
            yield line

    with io.TextIOWrapper(file, "utf-8", "surrogateescape") as text:
        below_header = itertools.islice(lines(text), header.line, None)
        rows = csv.reader(
            below_header, delimiter=header.delimiter, skipinitialspace=True, strict=True
        )
        number = header.line + 1
        try:
            for row in rows:
                if any(map(str.strip, row)) and _fields(row) != header.fields:
                    yield number, _entry(row, header)
                number, size = header.line + rows.line_num + 1, 0
        except UnicodeError:
            raise LogError(f"line {number}: not UTF-8 text. {_REMEDY}") from None
        except csv.Error as error:
            raise LogError(f"line {number}: {error}. {_REMEDY}") from None


def _fields(names: list[str]) -> list[str | None]:
    return [_FIELDS.get("".join(filter(str.isalpha, name[:40])).lower()) for name in names]


def _entry(row: list[str], header: Header) -> dict[str, str]:
    entry = {field: cell.strip() for field, cell in zip(header.fields, row, strict=False) if field}
    if not _NEEDED.issubset(entry) or any(map(str.strip, row[len(header.fields) :])):
        raise csv.Error(f"{len(row)} columns, where the header has {len(header.fields)}")
    return entry
