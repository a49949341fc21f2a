"""What a model made of one message, as plain data."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from models.emoji.palette import FEELINGS

_LEAST_KEPT = 0.004  # a smaller probability changes no choice, and would take memory


class Asked(StrEnum):
    """What a message wants from whoever it is said to. training/labels.md explains each."""

    NONE = "none"
    PERSONAL = "personal"
    FACT = "fact"
    ADVICE = "advice"
    TROUBLESHOOTING = "troubleshooting"
    CREATION = "creation"
    UNKNOWABLE = "unknowable"
    DEED = "deed"
    GOADING = "goading"
    CLOCK = "clock"
    IDENTITY = "identity"
    RECAP = "recap"
    USAGE = "usage"
    STOP = "stop"
    REMEMBER = "remember"
    FORGET = "forget"
    RECALL = "recall"
    PICTURE = "picture"


@dataclass(frozen=True, slots=True)
class Reading:
    """With no feelings it is blank: no model read the message, or its answer was invalid."""

    feelings: Mapping[str, float] = field(default_factory=dict)  # probabilities, by name
    topics: Mapping[str, float] = field(default_factory=dict)  # the rest is "no topic"
    asked: Asked = Asked.NONE
    danger: float = 0  # the probability that it speaks of suicide or self-harm
    worth: float = 0  # how much a reaction is wanted, from 0 to 1
    language: str = ""  # its name, if the message was said to the bot and is not in English
    embedding: bytes = b""  # a unit vector of float16, from the reader only

    def chance_of(self, *news: str) -> float:
        return sum(p for name, p in self.feelings.items() if FEELINGS[name].news in news)

    def for_keeping(self) -> "Reading":
        """A small copy. Names that came from another process would each take memory again."""
        feelings = {sys.intern(name): chance for name, chance in self.feelings.items()}
        return replace(self, feelings=feelings)

    @property
    def is_by_reader(self) -> bool:
        return bool(self.embedding)

    @property
    def is_scam(self) -> bool:
        return self.feelings.get("scam", 0) >= 0.5


def likely(names: Iterable[str], probabilities: Iterable[float]) -> dict[str, float]:
    return {name: p for name, p in zip(names, probabilities, strict=True) if p >= _LEAST_KEPT}
