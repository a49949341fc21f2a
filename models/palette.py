"""The emoji on offer, the words that stand for them, and the examples that calibrate a model."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

_DATA = files("models") / "data"
_PALETTE = tomllib.loads((_DATA / "palette.toml").read_text("utf-8"))
_VARIATIONS = re.compile("[\ufe0f\U0001f3fb-\U0001f3ff]")


@dataclass(frozen=True, slots=True)
class Label:
    """A feeling or a topic."""

    name: str
    words: tuple[str, ...]
    emoji: tuple[str, ...]  # best first
    news: str = "plain"


FEELINGS = tuple(
    Label(name, tuple(row["words"].split()), tuple(row["emoji"].split()), row["news"])
    for name, row in _PALETTE["feelings"].items()
)
TOPICS = tuple(
    Label(words.split()[0], tuple(words.split()), (emoji,))
    for emoji, words in _PALETTE["topics"].items()
)
# Where, among the feelings, is the one that says a message is mostly about a thing.
TOPICAL = next(index for index, feeling in enumerate(FEELINGS) if feeling.name == "topic")

EMOJI = tuple(dict.fromkeys(emoji for label in FEELINGS + TOPICS for emoji in label.emoji))
CHEERFUL = frozenset(_PALETTE["cheerful"].split()) | {topic.emoji[0] for topic in TOPICS}
HEAVY = frozenset(_PALETTE["heavy"].split())
TENDER = frozenset(_PALETTE["tender"].split())
MILD = frozenset(_PALETTE["mild"].split())


def words_of(labels: tuple[Label, ...]) -> list[str]:
    return [word for label in labels for word in label.words]


def plain_form(emoji: str) -> str:
    """The same for every spelling and skin tone of an emoji."""
    return _VARIATIONS.sub("", emoji)


def examples() -> list[tuple[int, str]]:
    """Messages, each after the index of its feeling."""
    index = {feeling.name: position for position, feeling in enumerate(FEELINGS)}
    lines = (_DATA / "examples.tsv").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [(index[name], text) for name, text in rows]
