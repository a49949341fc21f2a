"""What a model server's error answer says, and which fields of a request to change for it."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

import orjson

_LABEL = re.compile(r"[\w.\[\]-]{1,48}", re.ASCII)
_REQUIRED = ("model", "messages", "max_completion_tokens")


@dataclass(frozen=True, slots=True)
class ErrorAnswer:
    labels: dict[str, str] = field(default_factory=dict)  # its type, code and param: safe to show
    words: frozenset[str] = field(default=frozenset(), repr=False)  # may repeat the key or chat


def read_error(data: bytes, private: Collection[str]) -> ErrorAnswer:
    """Leaves out any label that is prose, or that repeats one of the `private` texts."""
    try:
        error = orjson.loads(data)
    except orjson.JSONDecodeError:
        error = None
    if isinstance(error, list) and error:  # Gemini's form
        error = error[0]
    if not isinstance(error, dict):
        error = {}
    if isinstance(error.get("error"), dict):
        error = error["error"]
    given = {name: str(error[name]) for name in ("type", "code", "param") if error.get(name)}
    labels = {
        name: label
        for name, label in given.items()
        if _LABEL.fullmatch(label)
        and not any(label in text or (text[3:] and text in label) for text in private)
    }
    return ErrorAnswer(labels, frozenset(re.findall(r"\w+", data.decode(errors="replace"))))


def adapted(body: dict[str, Any], refused: Collection[str]) -> dict[str, Any]:
    """The request without the refused fields. The limit on tokens is renamed, never dropped."""
    kept = {name: value for name, value in body.items() if name not in refused}
    if "logprobs" in refused:
        kept.pop("top_logprobs", None)
    if "max_tokens" in refused and "max_tokens" in body:
        kept["max_completion_tokens"] = body["max_tokens"]
    return kept


def suspects(fields: Iterable[str], answer: ErrorAnswer) -> list[str]:
    """The fields that the server may have refused, in the order in which to do without them."""
    optional = sorted((name for name in fields if name not in _REQUIRED), key="max_tokens".__eq__)
    if param := re.match(r"\w+", answer.labels.get("param", "")):
        if param[0] in _REQUIRED:
            return []
        if param[0] in optional:
            return [param[0]]
    return [name for name in optional if name in answer.words] or optional
