"""The examples that the reader learns from: the project's own, and GoEmotions."""

import csv
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from models.emoji.palette import FEELINGS, TOPICS
from models.reading.heads import LABELS

EXAMPLES = Path(__file__).with_name("examples")

# GoEmotions names the writer's emotion, by number. Each row lists the feelings that may go with it.
_GOEMOTIONS = {
    0: "praise",
    1: "amusement",
    2: "anger hostility",
    3: "anger hostility",
    4: "agreement opinion",
    5: "support",
    6: "confusion",
    7: "question",
    9: "disappointment",
    10: "disagreement opinion",
    11: "disgust",
    12: "embarrassment",
    13: "excitement",
    14: "fear",
    15: "gratitude",
    16: "sadness",
    17: "joy",
    18: "love",
    19: "fear",
    20: "hope",
    23: "joy",
    24: "remorse",
    25: "sadness",
    26: "surprise",
    27: "plain opinion advice plan fragment question disagreement amusement sharing",
}
_MOST_OF_AN_EMOTION = 1500
_MOST_OF_A_PLAIN_ONE = 250  # the project's own examples teach these better
_PLAIN_EMOTIONS = (4, 10, 27)
_MAY_BE_DANGER = re.compile(r"(?i)suicid|myself|self.?harm|\bdie\b|\bkms\b|overdos|end it|alive")
_NAMES = "Miku Miku Crumb otter pixel_9 Luna bot Sensei moss42 juno Flux Aiko kev member7".split()  # noqa: SIM905
_ADDRESSED = (
    "{name} {text}",
    "{name}, {text}",
    "@{name} {text}",
    "{name}: {text}",
    "{text} {name}",
)
_LAUGHS = ("lol", "haha", "lmao", "hahaha anyway", "lol yeah so", "hehe", "xD")


@dataclass(frozen=True)
class Example:
    text: str
    labels: dict[str, tuple[str, ...]]  # by head, the labels that are right; a head may be absent
    source: str

    @property
    def held_out(self) -> bool:
        """One in twenty is kept for choosing settings, so that the test set need never be."""
        return zlib.crc32(self.text.encode()) % 20 == 0

    @property
    def news(self) -> str:
        return FEELINGS[self.labels["feeling"][0]].news


def own_examples() -> Iterator[Example]:
    for path in sorted(EXAMPLES.glob("*.txt")):
        labels: dict[str, tuple[str, ...]] = {}
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("[feeling="):
                labels = _labels(line, path)
            elif line.strip() and not line.startswith("# "):
                yield Example(line, labels, path.stem)


def topic_names() -> Iterator[Example]:
    """A custom emoji is often named for a thing, in a word or two."""
    for name in TOPICS:
        labels = {"feeling": ("sharing",), "has_topic": ("yes",), "topic": (name,)}
        yield Example(name.replace("_", " "), labels, "names")


def goemotions(path: Path, rng: random.Random) -> Iterator[Example]:
    """A balanced draw. Comments with one emotion come first, as those with two teach less."""
    by_emotion = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for text, numbers, _ in csv.reader(file, delimiter="\t"):
            emotions = [int(number) for number in numbers.split(",")]
            if all(emotion in _GOEMOTIONS for emotion in emotions):
                by_emotion[rng.choice(emotions)].append(
                    (len(emotions), rng.random(), text, emotions)
                )
    for emotion, rows in sorted(by_emotion.items()):
        most = _MOST_OF_A_PLAIN_ONE if emotion in _PLAIN_EMOTIONS else _MOST_OF_AN_EMOTION
        for _, _, text, emotions in sorted(rows)[:most]:
            feelings = tuple(name for each in emotions for name in _GOEMOTIONS[each].split())
            labels = {"feeling": feelings}
            if not _MAY_BE_DANGER.search(text):
                labels["danger"] = ("none",)
            if not {"joy", "love", "excitement", "sharing"} & set(feelings):
                labels["has_topic"] = ("no",)
            yield Example(text, labels, "goemotions")


def varied(example: Example, small_talk: list[str], rng: random.Random) -> Example:
    """The same message as someone else might have typed it."""
    text, roll = example.text, rng.random()
    is_news = example.news == "grave" or example.labels["feeling"] == ("good_news",)
    if is_news and example.source != "goemotions" and roll < 0.12:
        laugh, lead = rng.choice(_LAUGHS), rng.choice(small_talk)
        text = rng.choice([f"{laugh} {text}", f"{text} {laugh}", f"{lead}. {text}"])
    if rng.random() < (0.4 if example.source.startswith(("asks", "danger")) else 0.1):
        text = rng.choice(_ADDRESSED).format(name=rng.choice(_NAMES), text=text)
    roll = rng.random()
    if roll < 0.15:
        text = text.lower().rstrip(".!。！")
    elif roll < 0.3:
        text = text[0].upper() + text[1:] + "." * text[-1].isalpha()
    elif roll < 0.31:
        text = text.upper()
    return replace(example, text=text)


def _labels(heading: str, path: Path) -> dict[str, tuple[str, ...]]:
    given = {"ask": "none", "danger": "none"}
    given |= dict(pair.split("=") for pair in heading.strip("[] ").split())
    if given.get("topic") == "none":
        del given["topic"]
    given["has_topic"] = "yes" if "topic" in given else "no"
    for head, label in given.items():
        if label not in LABELS.get(head, ()):
            raise ValueError(f"{path}: there is no label {head}={label}")
    # Many questions were left at the default, which would teach that they ask nothing.
    if given["ask"] == "none" and (given["feeling"] == "question" or given["danger"] == "risk"):
        del given["ask"]
    return {head: (label,) for head, label in given.items()}
