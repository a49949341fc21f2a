"""From the reader's token states to a Reading: one linear layer, split among the heads."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from models.emoji.palette import FEELINGS, TOPICS
from models.reading.reading import Asked, Reading, likely

Floats = NDArray[np.float32]

LABELS = {
    "feeling": tuple(FEELINGS),
    "has_topic": ("no", "yes"),
    "topic": tuple(TOPICS),
    "ask": tuple(each.value for each in Asked),
    "danger": ("none", "risk"),
    "worth": ("0", "1", "2", "3"),
}
_ENDS = accumulate(map(len, LABELS.values()))
COLUMNS = {
    head: slice(end - len(names), end)
    for (head, names), end in zip(LABELS.items(), _ENDS, strict=True)
}
_WORTHS = np.linspace(0, 1, len(LABELS["worth"]))


def as_embedding(vector: Floats) -> bytes:
    unit: Floats = vector / np.linalg.norm(vector)
    return unit.astype(np.float16).tobytes()


class Heads:
    def __init__(self, arrays: Mapping[str, NDArray[np.float16]]) -> None:
        self._weights = arrays["weights"].astype(np.float32)
        self._biases = arrays["biases"].astype(np.float32)

    def read(self, states: Floats) -> Reading:
        """`states` has a row for each token.

        Training made the first token carry the labels, and kept the mean of the others close to
        the base model's own embedding, so that one pass gives both.
        """
        embedding = states[1:].mean(axis=0)
        logits = self._weights @ np.concatenate([states[0], embedding]) + self._biases
        if not np.isfinite(logits).all():
            return Reading()
        chances = {head: softmax(logits[columns]) for head, columns in COLUMNS.items()}
        return Reading(
            feelings=likely(FEELINGS, chances["feeling"].tolist()),
            topics=likely(TOPICS, (chances["topic"] * chances["has_topic"][1]).tolist()),
            asked=Asked(LABELS["ask"][chances["ask"].argmax()]),
            danger=float(chances["danger"][1]),
            worth=float(chances["worth"] @ _WORTHS),
            embedding=as_embedding(embedding),
        )


def softmax(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    odds = np.exp(logits - logits.max())
    probabilities: NDArray[np.floating] = odds / odds.sum()
    return probabilities
