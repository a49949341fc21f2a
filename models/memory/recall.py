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
_READER_BESIDE_LORE_MODEL = 0.3
_LORE_MODEL = 0.85  # they add up to more than 1, as its cosines are lower than the reader's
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


class Vectors:
    """One model's embeddings of some of the texts."""

    def __init__(self) -> None:
        self._wholes: Floats = np.zeros((0, 0), np.float32)
        self._is_set = np.zeros(0, bool)
        self._parts: dict[int, bytes] = {}

    def set(self, position: int, whole: bytes, parts: bytes, texts: int) -> None:
        """One of zeros, or unlike the first in size, is left out."""
        vector, (rows, width) = _vector(whole), self._wholes.shape
        if not vector.any() or (width and len(vector) != width):
            return
        if position >= rows:
            more = max(rows, texts - rows)
            self._wholes = np.pad(self._wholes, ((0, more), (0, len(vector) - width)))
            self._is_set = np.pad(self._is_set, (0, more))
        self._wholes[position], self._is_set[position], self._parts[position] = vector, True, parts

    def compare(self, embedding: bytes, bonus: Floats) -> tuple[Floats, NDArray[np.bool]]:
        """For each text, how close it is, and whether it could be compared."""
        vector, meaning = _vector(embedding), np.zeros_like(bonus)
        compared = np.zeros(len(bonus), bool)
        if not len(vector) or len(vector) != self._wholes.shape[1]:
            return meaning, compared
        wholes = self._wholes[: len(bonus)]
        # Not `@`, whose threads would wait for the cores that the models are using.
        meaning[: len(wholes)] = np.vecdot(wholes, vector)
        compared[: len(wholes)] = self._is_set[: len(wholes)]
        for position in highest(meaning + bonus, _COMPARED_BY_PARTS):
            if parts := self._parts.get(position):
                best = np.vecdot(_vector(parts).reshape(-1, len(vector)), vector).max()
                meaning[position] += _BEST_PART * max(0, best - meaning[position])
        return meaning, compared


class Index:
    def __init__(self, texts: Sequence[str] = (), embeddings: Sequence[bytes] = ()) -> None:
        self._positions: dict[str, array[int]] = {}  # of the texts that hold each term
        self._count = 0
        self._by_reader, self._in_english = Vectors(), Vectors()
        for text, embedding in zip(texts, embeddings, strict=True):
            self.set_embeddings(self.add(text), [(embedding, b"")])

    def add(self, text: str) -> int:
        position, self._count = self._count, self._count + 1
        for term in terms(text):
            self._positions.setdefault(term, array("i")).append(position)
        return position

    def set_embeddings(self, position: int, embeddings: Sequence[tuple[bytes, bytes]]) -> None:
        """The reader's and maybe the lore model's: that of the whole, and its sentences' joined."""
        for vectors, own in zip((self._by_reader, self._in_english), embeddings, strict=False):
            vectors.set(position, *own, self._count)

    def best(self, text: str, embedding: bytes, count: int) -> list[Match]:
        """The best first, however poor they are."""
        meaning, words, fit = self.scores(text, embedding)
        return [Match(at, float(meaning[at]), float(words[at])) for at in highest(fit, count)]

    def scores(self, text: str, embedding: bytes, in_english: bytes = b"") -> Scores:
        """`embedding` is the reader's, and `in_english` the lore model's."""
        shared, total = self._shared_words(text)
        words, evidence = np.minimum(shared / (total or 1), 1), shared / (total + _DOUBT)
        bonus = evidence * _WORDS_BESIDE_MEANING
        meaning, is_read = self._by_reader.compare(embedding, bonus)
        fit = np.where(is_read, meaning + bonus, evidence * _WORDS_ALONE)
        english, is_english = self._in_english.compare(in_english, bonus)
        both = _READER_BESIDE_LORE_MODEL * (meaning + bonus) + _LORE_MODEL * english
        return Scores(meaning, words, np.where(is_read & is_english, both, fit))

    def _shared_words(self, text: str) -> tuple[Floats, float]:
        """The rarity of the message's words that each text has, and of all its words."""
        shared, total = np.zeros(self._count, np.float32), 0.0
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
