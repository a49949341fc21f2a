"""Reads messages with a chat model that can score words, here or on a server."""

from collections.abc import Callable, Sequence
from typing import Protocol

from models.reading.excerpts import tidy
from models.reading.reading import Reading
from models.reading.word_prompt import Scores
from models.reading.words import reading_from

WordScores = tuple[Scores, Scores | None]  # of each word as the feeling, and as the topic


class Scorer(Protocol):
    def score(
        self, texts: Sequence[str], wants_topic: Callable[[Scores], bool]
    ) -> list[WordScores]:
        """Asks for the topic only of texts whose feeling scores pass `wants_topic`."""


class WordReader:
    def __init__(self, scorer: Scorer, calibrate: bool) -> None:
        self._scorer = scorer

    def read(self, texts: Sequence[str]) -> list[Reading]:
        lines = [tidy(text.replace("=>", " ")) for text in texts]
        return [reading_from(*scores) for scores in self._scorer.score(lines, lambda s: True)]
