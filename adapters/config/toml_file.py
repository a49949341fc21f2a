"""Reads a TOML file within limits: tomllib has none, and needs gigabytes for a key of many dots."""

import re
import tomllib
from pathlib import Path
from typing import Any

from models.errors import InputError

_MOST_CHARACTERS = 10_000_000
_MOST_TABLES_AND_LISTS = 200_000
_MOST_LEVELS = 16
_LONGEST_KEY = 100

# Closing quotes are optional, so that a string left open is scanned only once.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:"{0,2}(?:[^"\\]|\\.))*+"{0,5}'
    r"|'''(?:'{0,2}[^'])*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*'?"
    r"|#[^\n]*",
    re.DOTALL,
)
_TOO_LONG = {
    "a key of more than 8 dotted parts": re.compile(r"(?:\.[\w \t-]*+){8}"),
    "a number or key of more than 500 characters": re.compile(r"\b\w{501}"),
}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MOST_CHARACTERS + 1)
        _check_text(text)
        document = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{error.strerror}. Check the path given to --config.") from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text. Save it again as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"not valid TOML: {str(error)[-200:]}.") from None
    _check_value(document, level=0)
    return document


def _check_text(text: str) -> None:
    if len(text) > _MOST_CHARACTERS:
        raise InputError("larger than 10 MB, so not a settings file.")
    syntax = _STRING_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)
    for problem, pattern in _TOO_LONG.items():
        if match := pattern.search(syntax):
            line = syntax.count("\n", 0, match.start()) + 1
            raise InputError(f"line {line} has {problem}. Shorten it, or put text in quotes.")
    if sum(map(syntax.count, ".[{")) > _MOST_TABLES_AND_LISTS:
        raise InputError(
            f"over {_MOST_TABLES_AND_LISTS:,} tables and lists, so not a settings file."
        )


def _check_value(value: Any, level: int) -> None:
    """Refusals quote keys, and have to stay one short line."""
    if level > _MOST_LEVELS:
        raise InputError(f"nested more than {_MOST_LEVELS} deep, so not a settings file.")
    if isinstance(value, dict):
        for key in value:
            if len(key) > _LONGEST_KEY or not key.strip().isprintable():
                raise InputError(
                    f"{key[:40]!r}: a key is one line of up to {_LONGEST_KEY} characters."
                )
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _check_value(item, level + 1)
