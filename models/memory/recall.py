"""Finds the stored texts that fit a message, by meaning and by the words that they share."""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.memory.terms import terms

Floats = NDArray[np.float32]

# The weights were chosen on tests/data/lore/tuning.tsv.
_WORDS_BESIDE_MEANING = 0.3
_WORDS_ALONE = 0.9
_BEST_PART = 0.7
_COMPARED_BY_PARTS = 40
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
        vector, words = _vector(embedding), self._shared_words(text)
        meaning = np.zeros_like(words)
        if not len(vector) or len(vector) != self._vectors.shape[1]:
            return Scores(meaning, words, words * np.float32(_WORDS_ALONE))
        vectors = self._vectors[: len(words)]
        # Not `@`, whose threads would wait for the cores that the models are using.
        meaning[: len(vectors)] = np.vecdot(vectors, vector)
        for position in highest(meaning + words * _WORDS_BESIDE_MEANING, _COMPARED_BY_PARTS):
            if parts := self._parts[position]:
                best = np.vecdot(_vector(parts).reshape(-1, len(vector)), vector).max()
                meaning[position] += _BEST_PART * max(0, best - meaning[position])
        has_embedding = np.array(self._has_embedding, bool)
        fit = np.where(has_embedding, meaning + words * _WORDS_BESIDE_MEANING, words * _WORDS_ALONE)
        return Scores(meaning, words, fit)

    def _shared_words(self, text: str) -> Floats:
        shared, total = np.zeros(len(self._parts), np.float32), 0.0
        for term in sorted(terms(text)):
            positions = np.array(self._positions.get(term, ()), np.intp)
            rarity = math.log((len(shared) + _UNSEEN_TEXTS) / (len(positions) + 1))
            shared[positions] += rarity
            total += rarity
        return np.minimum(shared / np.float32(total or 1), 1, dtype=np.float32)


def highest(values: NDArray[np.floating], count: int) -> list[int]:
    """Their positions, the highest first. Of equal ones, the earliest."""
    least = np.partition(values, -count)[-count] if 0 < count < len(values) else -np.inf
    positions = np.flatnonzero(values >= least)
    return [int(at) for at in positions[np.argsort(-values[positions], kind="stable")[:count]]]


def _vector(embedding: bytes) -> Floats:
    return np.frombuffer(embedding, np.float16, len(embedding) // 2).astype(np.float32)
