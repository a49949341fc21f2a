"""The parts of a message that a model reads, and how their readings become one."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from models.reading.reading import Reading

MESSAGE_CHARACTERS = 4000  # Discord's own limit
_PART_CHARACTERS = 220
_LAST_WORDS_CHARACTERS = 120
_LINK = re.compile(r"https?://\S+")
_STRETCH = re.compile(r"(.)\1{3,}")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?…])\s|(?<=[。！？])")
_Token = TypeVar("_Token")


def tidy(text: str) -> str:
    """One line, without what costs tokens and says nothing."""
    return " ".join(_STRETCH.sub(r"\1\1\1", _LINK.sub("link", text)).split())


def excerpts(text: str, whole: bool) -> list[str]:
    """A short message as it is. Of a long one, the start, the last words and maybe all between.

    The last words are read alone because news often comes there, and the rest would drown it.
    """
    text = tidy("".join(clip(text, MESSAGE_CHARACTERS)))
    if len(text) <= _PART_CHARACTERS:
        return [text]
    ending = text[-_LAST_WORDS_CHARACTERS:]
    sentences = [each for each in _SENTENCE_BREAK.split(ending) if len(each.strip()) >= 8]
    parts = textwrap.wrap(text, _PART_CHARACTERS) if whole else [text[:_PART_CHARACTERS]]
    return [*parts, sentences[-1].strip() if sentences else ending]


def clip(tokens: Sequence[_Token], limit: int) -> list[_Token]:
    """Keeps both ends."""
    if len(tokens) <= limit:
        return list(tokens)
    return [*tokens[: limit // 2], *tokens[-limit // 2 :]]


def combine(parts: Sequence[Reading]) -> Reading:
    """The opening speaks for a message, unless a later part has danger or weightier news."""
    first, last = parts[0], parts[-1]
    if len(parts) == 1:
        return first
    gravest = max(parts, key=lambda part: part.chance_of("grave"))
    if gravest.chance_of("grave") >= 0.5:
        lead = gravest
    elif last.feelings.get("good_news", 0) >= 0.5 and first.chance_of("bad", "grave") < 0.1:
        lead = last
    else:
        lead = first
    return replace(
        lead,
        asked=next((part.asked for part in (last, first) if part.asked != "none"), first.asked),
        danger=max(part.danger for part in parts),
        embedding=first.embedding,
    )
