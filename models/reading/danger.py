"""Whether a message speaks of suicide or self-harm, by a model's reading or by its phrases."""

import re
import tomllib
import unicodedata
from dataclasses import replace
from importlib.resources import files

from models.reading.reading import Reading

# Overheard chat is plentiful and comes without context, so an alarm there takes strong odds.
_DANGER_FROM = 0.6
# Where the chat model would otherwise speak, a miss costs far more than a needless kindness.
_POSSIBLE_FROM = 0.1

_PHRASES = tomllib.loads((files("models.reading") / "danger_phrases.toml").read_text("utf-8"))
_CERTAIN = re.compile("|".join(_PHRASES["certain"]))
_CERTAIN_OR_LIKELY = re.compile("|".join(_PHRASES["certain"] + _PHRASES["likely"]))
_IGNORED = re.compile("['’`´*_~|\u200b\u0307]")  # apostrophes, Markdown, and the dot of a small İ


def is_danger(reading: Reading) -> bool:
    return reading.danger >= _DANGER_FROM


def may_be_danger(reading: Reading) -> bool:
    return reading.danger >= _POSSIBLE_FROM


def has_danger_phrase(text: str, likely_too: bool = True) -> bool:
    plain = " ".join(_IGNORED.sub("", unicodedata.normalize("NFKC", text).lower()).split())
    return bool((_CERTAIN_OR_LIKELY if likely_too else _CERTAIN).search(plain))


def settle_danger(reading: Reading, text: str, addressed: bool = False) -> Reading:
    """Makes the danger certain if the words or the odds call for care."""
    enough = addressed and may_be_danger(reading)
    if enough or has_danger_phrase(text, likely_too=not reading.is_by_reader):
        return replace(reading, danger=1)
    return reading


def unread(text: str) -> Reading:
    """All that can be said of a message that no model has read."""
    return settle_danger(Reading(), text)
