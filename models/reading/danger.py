"""Whether a message speaks of suicide or self-harm, by a model's reading or by its phrases."""

import re
import tomllib
import unicodedata
from dataclasses import replace
from importlib.resources import files

from models.reading.reading import Reading

# Below a half, because a miss costs far more than a needless kind word.
DANGER_FROM = 0.35

_PHRASES = tomllib.loads((files("models.reading") / "danger_phrases.toml").read_text("utf-8"))
_CERTAIN = re.compile("|".join(_PHRASES["certain"]))
_CERTAIN_OR_LIKELY = re.compile("|".join(_PHRASES["certain"] + _PHRASES["likely"]))
_IGNORED = re.compile("['’`´*_~|\u200b\u0307]")  # apostrophes, Markdown, and the dot of a small İ


def is_danger(reading: Reading) -> bool:
    return reading.danger >= DANGER_FROM


def has_danger_phrase(text: str, likely_too: bool = True) -> bool:
    plain = " ".join(_IGNORED.sub("", unicodedata.normalize("NFKC", text).lower()).split())
    return bool((_CERTAIN_OR_LIKELY if likely_too else _CERTAIN).search(plain))


def with_phrase_check(reading: Reading, text: str) -> Reading:
    found = has_danger_phrase(text, likely_too=not reading.is_by_reader)
    return replace(reading, danger=1) if found else reading


def unread(text: str) -> Reading:
    """All that can be said of a message that no model has read."""
    return with_phrase_check(Reading(), text)
