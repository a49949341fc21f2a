"""What is wrong with a value, in words for the person who gave it."""

import reprlib
from collections.abc import Iterable
from difflib import get_close_matches

from pydantic import ValidationError

_NUMBER, _WHOLE_NUMBER = "give a number, such as 5", "give a whole number, such as 5"
_SWITCH, _LIST = "give on or off", "give a list, with commas between its items"
_TABLE = "give a set of names, each with its value"

# By pydantic's name for the problem. The fields are those of its context.
_REMEDIES = {
    "int_parsing": _WHOLE_NUMBER,
    "int_parsing_size": "that number is too large",
    "int_from_float": _WHOLE_NUMBER,
    "int_type": _WHOLE_NUMBER,
    "float_parsing": _NUMBER,
    "float_type": _NUMBER,
    "finite_number": _NUMBER,
    "bool_parsing": _SWITCH,
    "bool_type": _SWITCH,
    "string_type": "give text",
    "string_unicode": "that text has a broken character in it",
    "string_pattern_mismatch": "that has a character in it which is not allowed here",
    "tuple_type": _LIST,
    "list_type": _LIST,
    "dict_type": _TABLE,
    "model_type": _TABLE,
    "greater_than": "give a number above {gt}",
    "greater_than_equal": "give {ge} or more",
    "less_than": "give a number below {lt}",
    "less_than_equal": "give {le} or less",
    "string_too_short": "that is too short; the fewest characters allowed is {min_length}",
    "string_too_long": "that is too long; write at most {max_length} characters",
    "too_long": "give at most {max_length} items",
    "literal_error": "choose {expected}",
    "enum": "choose {expected}",
}


def explain(error: ValidationError, known_keys: Iterable[str]) -> str:
    """The first problem as one line that starts with the field's name."""
    problem = error.errors()[0]
    key = ".".join(part for part in problem["loc"] if isinstance(part, str) and part != "[key]")
    if problem["type"] == "extra_forbidden":
        return unknown_setting(key, known_keys)
    if problem["type"] == "missing":
        return f"{key}: this is required."
    if remedy := _REMEDIES.get(problem["type"]):
        cause = remedy.format_map({k: _plain(v) for k, v in problem.get("ctx", {}).items()})
    else:
        cause = problem["msg"].removeprefix("Value error, ")
        cause = f"{cause[0].lower()}{cause[1:]}"
    return f"{key[:120]}: {cause} (got {reprlib.repr(problem['input'])})." if key else f"{cause}."


def unknown_setting(
    key: str, known_keys: Iterable[str], advice: str = "Remove it, or see docs/settings.md."
) -> str:
    close = get_close_matches(key[:80], list(known_keys), n=1)
    remedy = f"Did you mean {close[0]}?" if close else advice
    return f"{key[:80]}: there is no such setting. {remedy}"


def _plain(limit: object) -> object:
    return int(limit) if isinstance(limit, float) and limit.is_integer() else limit
