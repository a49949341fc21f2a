"""The emoji on offer, and the feelings and topics that they answer."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

_PALETTE = tomllib.loads((files("models.emoji") / "palette.toml").read_text("utf-8"))
_VARIATIONS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")
_SKIN_TONES = re.compile("[\U0001f3fb-\U0001f3ff]")


@dataclass(frozen=True, slots=True)
class Feeling:
    emoji: tuple[str, ...]  # best first
    news: str
    fit: float = 1  # what the first emoji is worth
    topic: float = 0  # what the emoji of the message's topic is worth with this feeling


FEELINGS = {
    name: Feeling(tuple(row.pop("emoji").split()), **row)
    for name, row in _PALETTE["feelings"].items()
}
TOPICS: dict[str, str] = _PALETTE["topics"]

_FEELING_EMOJI = [emoji for feeling in FEELINGS.values() for emoji in feeling.emoji]
EMOJI = tuple(dict.fromkeys([*_FEELING_EMOJI, *TOPICS.values()]))
CHEERFUL = frozenset([*_PALETTE["cheerful"].split(), *TOPICS.values()])
HEAVY = frozenset(_PALETTE["heavy"].split())
TENDER = frozenset(_PALETTE["tender"].split())
MILD = frozenset(_PALETTE["mild"].split())
PUZZLED = frozenset(_PALETTE["puzzled"].split())
CARING = tuple(_PALETTE["caring"].split())
_ALIKE = [frozenset(group.split()) for group in _PALETTE["alike"]]


def alike(one: str, other: str) -> bool:
    """A guild's custom emoji is ranked beside the palette's for one meaning, so it is like any."""
    pair = {one, other}
    return one == other or not pair <= set(EMOJI) or any(pair <= group for group in _ALIKE)


def plain_form(emoji: str) -> str:
    """The same for every spelling and skin tone of an emoji."""
    return _VARIATIONS.sub("", emoji)


def without_skin_tone(emoji: str) -> str:
    return _SKIN_TONES.sub("", emoji)
