"""The emoji on offer, the words that stand for them, and the examples that calibrate a model."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

_DATA = files("models.emoji")
_PALETTE = tomllib.loads((_DATA / "palette.toml").read_text("utf-8"))
_VARIATIONS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")


@dataclass(frozen=True, slots=True)
class Label:
    """A feeling or a topic."""

    name: str
    words: tuple[str, ...]
    emoji: tuple[str, ...]  # best first
    news: str = "plain"
    topic: float = 0  # how well the emoji of the message's topic suits this feeling


FEELINGS = tuple(
    Label(name, tuple(row.pop("words").split()), tuple(row.pop("emoji").split()), **row)
    for name, row in _PALETTE["feelings"].items()
)
TOPICS = tuple(
    Label(words.split()[0], tuple(words.split()), (emoji,))
    for emoji, words in _PALETTE["topics"].items()
)

WORDS = tuple(word for label in FEELINGS + TOPICS for word in label.words)
EMOJI = tuple(dict.fromkeys(emoji for label in FEELINGS + TOPICS for emoji in label.emoji))
CHEERFUL = frozenset(_PALETTE["cheerful"].split()) | {topic.emoji[0] for topic in TOPICS}
HEAVY = frozenset(_PALETTE["heavy"].split())
TENDER = frozenset(_PALETTE["tender"].split())
MILD = frozenset(_PALETTE["mild"].split())
_ALIKE = [frozenset(group.split()) for group in _PALETTE["alike"]]


def alike(one: str, other: str) -> bool:
    """A guild's custom emoji is ranked beside the palette's for one meaning, so it is like any."""
    pair = {one, other}
    return one == other or not pair <= set(EMOJI) or any(pair <= group for group in _ALIKE)


def plain_form(emoji: str) -> str:
    """The same for every spelling and skin tone of an emoji."""
    return _VARIATIONS.sub("", emoji)


def examples() -> list[tuple[int, str]]:
    """Messages, each after the index of its feeling."""
    index = {feeling.name: position for position, feeling in enumerate(FEELINGS)}
    lines = (_DATA / "examples.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [(index[name], text) for name, text in rows]
