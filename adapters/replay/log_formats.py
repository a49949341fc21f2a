"""The formats of chat log, each read as a stream of messages in the file's order."""

import codecs
import io
import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import ijson
import orjson

from adapters.replay.csv_rows import csv_rows, find_header
from adapters.replay.logged_message import MAX_MESSAGE_BYTES, LogError, LoggedMessage, id_of_name
from adapters.replay.times import TimeReader

# ijson's memory grows with the square of the nesting. A message's text can hold 4,000 brackets.
MAX_BRACKETS_IN_MESSAGE = 4500

_EXPORT = re.compile(rb'"messages"\s*:\s*\[')
_ARRAY = re.compile(rb"\s*\[\s*\{")  # the objects of JSON Lines, saved as one list
_CHAT_TYPES = ("Default", "Reply")
# What DiscordChatExporter's CSV has in place of a notice from Discord itself.
_NOTICES = ("Joined the server.", "Pinned a message.", "Started a thread.")
_DISCRIMINATOR = re.compile(r"(?<=.)#\d{4}$")


def read_messages(
    file: io.BufferedReader, times: TimeReader
) -> Iterator[tuple[str, int, LoggedMessage]]:
    """Yields each message after its place, such as "line", 12."""
    if file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    head = file.peek()
    if header := find_header(head):
        unit, entries, convert = "line", csv_rows(file, header), _from_csv
    elif _EXPORT.search(head):
        unit, entries, convert = "message", _array_entries(file, "messages.item"), _from_export
    elif _ARRAY.match(head):
        unit, entries, convert = "message", _array_entries(file, "item"), _from_plain
    else:
        unit, entries, convert = "line", _line_entries(file), _from_plain
    for ordinal, (number, entry) in enumerate(entries, 1):
        try:
            if not isinstance(entry, dict):
                raise ValueError("this is not a JSON object. Give each message as one")
            message = convert(entry, ordinal, times)
        except KeyError as error:
            raise LogError(f'{unit} {number}: "{error.args[0]}" is missing. Add it') from None
        except ValueError as error:
            raise LogError(f"{unit} {number}: {error}") from None
        if message:
            yield unit, number, message


def _line_entries(file: io.BufferedReader) -> Iterator[tuple[int, object]]:
    # Escaped bytes get as far as the JSON parser, which refuses them on the right line.
    with io.TextIOWrapper(file, "utf-8", "surrogateescape") as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_MESSAGE_BYTES), ""), 1):
            if len(line) == MAX_MESSAGE_BYTES:
                raise LogError(f"line {number}: longer than 1 MB. Give one message a line")
            if line.isspace():
                continue
            try:
                yield number, orjson.loads(line)
            except orjson.JSONDecodeError as error:
                raise LogError(
                    f"line {number}, column {error.colno}: {error.msg}. Give JSON Lines with "
                    '"time", "author" and "text", or DiscordChatExporter\'s JSON or CSV, in UTF-8'
                ) from None


class _Metered:
    """Stops the parser before it has taken in more than one message can hold."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self.size = self.brackets = 0

    def read(self, size: int) -> bytes:
        chunk = self._file.read(size)
        self.size += len(chunk)
        self.brackets += chunk.count(b"[") + chunk.count(b"{")
        if self.size > MAX_MESSAGE_BYTES or self.brackets > MAX_BRACKETS_IN_MESSAGE:
            raise ValueError("larger than 1 MB or nested too deeply")
        return chunk


def _array_entries(file: io.BufferedReader, path: str) -> Iterator[tuple[int, object]]:
    source, numbers = _Metered(file), itertools.count(1)
    try:
        # Without use_float, a number of thousands of digits crashes ijson's C code.
        for entry in ijson.items(source, path, buf_size=4096, use_float=True):
            source.size = source.brackets = 0
            yield next(numbers), entry
    except (ijson.JSONError, ValueError) as error:
        cause = "invalid Unicode" if isinstance(error, UnicodeError) else error.args[0]
        text = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
        raise LogError(
            f"message {next(numbers)}: {text.splitlines()[0].rstrip('.')}. "
            "Export the chat again, as JSON in UTF-8"
        ) from None


def _from_plain(entry: dict[str, Any], ordinal: int, times: TimeReader) -> LoggedMessage | None:
    if not ("time" in entry and "author" in entry and "text" in entry):
        entry = {key.strip().lower(): value for key, value in entry.items()}
    time = times.seconds(entry["time"])
    author = unicodedata.normalize("NFC", _text(entry, "author").strip())
    if not author:
        raise ValueError('"author" is empty. Name who wrote it')
    text = _text(entry, "text")
    return LoggedMessage(ordinal, time, id_of_name(author), author, text, False, (), None)


def _from_csv(entry: dict[str, Any], ordinal: int, times: TimeReader) -> LoggedMessage | None:
    author = _DISCRIMINATOR.sub("", entry["author"])
    author_id = entry.get("author_id", "").removesuffix(".0")
    message = _from_plain(entry | {"author": author}, ordinal, times)
    if message is None or message.text in _NOTICES:
        return None
    # A spreadsheet rounds an id to 2.81E+17, and then only the name tells people apart.
    is_whole = author_id.isdecimal() and len(author_id) <= 20
    return replace(message, author_id=int(author_id)) if is_whole else message


def _from_export(entry: dict[str, Any], ordinal: int, times: TimeReader) -> LoggedMessage | None:
    if entry["type"] not in _CHAT_TYPES:
        return None
    time, text = times.seconds(entry["timestamp"]), _text(entry, "content")
    try:
        author = entry["author"]
        reply_to = (entry.get("reference") or {}).get("messageId")
        return LoggedMessage(
            _id(entry["id"]),
            time,
            *_person(author),
            text,
            author.get("isBot") is True,
            tuple(map(_person, entry.get("mentions") or ())),
            _id(reply_to) if reply_to and entry["type"] == "Reply" else None,
            tuple(_id(role["id"]) for role in author.get("roles") or ()),
        )
    except (AttributeError, TypeError, ValueError):
        raise ValueError(
            "its id, author, mentions or reference is not as DiscordChatExporter writes it. "
            "Export the chat again"
        ) from None


def _person(person: dict[str, Any]) -> tuple[int, str]:
    return _id(person["id"]), str(person.get("nickname") or person["name"])


def _id(value: object) -> int:
    number = int(str(value))  # through text, so that a rounded 1.2e17 is refused
    if not 0 <= number < 2**64:
        raise ValueError(value)
    return number


def _text(entry: dict[str, Any], key: str) -> str:
    value = entry[key]
    if isinstance(value, dict | list):
        raise ValueError(f'"{key}" is not text. Give it as a string')
    return "" if value is None else str(value)
