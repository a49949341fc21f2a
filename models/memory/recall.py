"""Finds the stored texts that fit a message, by meaning and by the words that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models.chat.wording import telling_words


class Match(NamedTuple):
    position: int  # among the texts
    meaning: float  # the cosine of the embeddings, or 0 if either is missing
    words: float  # how much of the message's telling words the text has, from 0 to 1


class Index:
    def __init__(self, texts: Sequence[str], embeddings: Sequence[bytes]) -> None:
        self._words = [telling_words(text) for text in texts]
        self._embeddings = [np.frombuffer(each, np.float16) for each in embeddings]

    def best(self, text: str, embedding: bytes, count: int) -> list[Match]:
        """The best first, however poor they are."""
        words, meaning = telling_words(text), np.frombuffer(embedding, np.float16)
        matches = [
            Match(
                position,
                float(meaning @ other) if len(meaning) == len(other) else 0,
                len(words & own) / max(1, len(words)),
            )
            for position, (own, other) in enumerate(zip(self._words, self._embeddings, strict=True))
        ]
        return sorted(matches, key=lambda each: -each.meaning - each.words / 3)[:count]
