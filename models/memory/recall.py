"""Finds the stored texts that fit a message, by meaning and by the words that they share."""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.memory.terms import terms

Floats = NDArray[np.floating]

# The weights were chosen on tests/data/lore/tuning.tsv.
_WORDS_BESIDE_MEANING = 0.4
_WORDS_ALONE = 1.8
_BEST_PART = 0.5
_COMPARED_BY_PARTS = 40
_DOUBT = 3  # about half a rare word, so that a message of one common word proves little
_UNSEEN_TEXTS = 20  # so that among a few texts, a word is not common for being in one of them


class Match(NamedTuple):
    position: int  # among the texts
    meaning: float  # the cosine of the embeddings, or 0 if either is missing
    words: float  # how much of the message's words the text has, from 0 to 1; rare ones count more


class Scores(NamedTuple):
    """For each text."""

    meaning: Floats
    words: Floats
    fit: Floats  # both together, on one scale whether or not the text has an embedding


class Index:
    def __init__(self, texts: Sequence[str] = (), embeddings: Sequence[bytes] = ()) -> None:
        self._positions: dict[str, array[int]] = {}  # of the texts that hold each term
        self._parts: list[bytes] = []
        self._has_embedding = bytearray()
        self._vectors: Floats = np.zeros((0, 0), np.float32)
        for text, embedding in zip(texts, embeddings, strict=True):
            self.set_embeddings(self.add(text), embedding)

    def add(self, text: str) -> int:
        position = len(self._parts)
        for term in terms(text):
            self._positions.setdefault(term, array("i")).append(position)
        self._parts.append(b"")
        self._has_embedding.append(False)
        return position

    def set_embeddings(self, position: int, whole: bytes, parts: bytes = b"") -> None:
        """`parts` are those of its sentences, joined. One unlike the first in size is left out."""
        vector, (rows, width) = _vector(whole), self._vectors.shape
        if not len(vector) or (width and len(vector) != width):
            return
        if position >= rows:
            grown = np.zeros((max(2 * rows, len(self._parts)), len(vector)), np.float32)
            grown[:rows, :width] = self._vectors
            self._vectors = grown
        self._vectors[position] = vector
        self._parts[position], self._has_embedding[position] = parts, True

    def best(self, text: str, embedding: bytes, count: int) -> list[Match]:
        """The best first, however poor they are."""
        meaning, words, fit = self.scores(text, embedding)
        return [Match(at, float(meaning[at]), float(words[at])) for at in highest(fit, count)]

    def scores(self, text: str, embedding: bytes) -> Scores:
        vector, (shared, total) = _vector(embedding), self._shared_words(text)
        words, evidence = np.minimum(shared / (total or 1), 1), shared / (total + _DOUBT)
        meaning, alone, bonus = (
            np.zeros_like(words),
            evidence * _WORDS_ALONE,
            evidence * _WORDS_BESIDE_MEANING,
        )
        if not len(vector) or len(vector) != self._vectors.shape[1]:
            return Scores(meaning, words, alone)
        vectors = self._vectors[: len(words)]
        # Not `@`, whose threads would wait for the cores that the models are using.
        meaning[: len(vectors)] = np.vecdot(vectors, vector)
        for position in highest(meaning + bonus, _COMPARED_BY_PARTS):
            if parts := self._parts[position]:
                best = np.vecdot(_vector(parts).reshape(-1, len(vector)), vector).max()
                meaning[position] += _BEST_PART * max(0, best - meaning[position])
        has_embedding = np.array(self._has_embedding, bool)
        return Scores(meaning, words, np.where(has_embedding, meaning + bonus, alone))

    def _shared_words(self, text: str) -> tuple[Floats, float]:
        """The rarity of the message's words that each text has, and of all its words."""
        shared, total = np.zeros(len(self._parts), np.float32), 0.0
        for term in sorted(terms(text)):
            positions = np.array(self._positions.get(term, ()), np.intp)
            rarity = math.log((len(shared) + _UNSEEN_TEXTS) / (len(positions) + 1))
            shared[positions] += rarity
            total += rarity
        return shared, total


def highest(values: Floats, count: int) -> list[int]:
    """Their positions, the highest first. Of equal ones, the earliest."""
    least = np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf
    positions = np.flatnonzero(values >= least)
    return [int(at) for at in positions[np.argsort(-values[positions], kind="stable")[:count]]]


def _vector(embedding: bytes) -> Floats:
    return np.frombuffer(embedding, np.float16, len(embedding) // 2).astype(np.float32)
