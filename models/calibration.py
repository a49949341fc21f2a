"""Turns one model's word scores into the probability of each feeling.

A feeling starts with the score of its own words, less the model's habitual liking for them. A
small logistic regression over all the words then corrects that, as far as its examples allow.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.palette import FEELINGS, Label, words_of
from models.pick_prompt import Scores

WORD_COUNT = len(words_of(FEELINGS))

_OWN_WORDS_WEIGHT = 0.8
_REGULARISATION = 0.1
_STEPS = 150


@dataclass(frozen=True, slots=True)
class Calibration:
    # A row for each word, then one of constants. A column for each feeling, then the word's mean.
    table: Scores

    def feelings(self, scores: Scores) -> Scores:
        weights, constants, means = self.table[:-1, :-1], self.table[-1, :-1], self.table[:-1, -1]
        centred = scores - means
        return softmax(_own_words(centred) + centred @ weights + constants)


def fit(scores: Scores, feelings: Sequence[int]) -> Calibration:
    """Works from no examples upward, trusting them more as they add up."""
    count = len(scores)
    table = np.zeros((WORD_COUNT + 1, len(FEELINGS) + 1))
    table[:-1, -1] = means = scores.sum(axis=0) / (count + 2)
    if count >= 4 * len(FEELINGS):
        table[:, :-1] = _regress(scores - means, np.eye(len(FEELINGS))[list(feelings)])
    return Calibration(table)


def label_scores(scores: Scores, labels: tuple[Label, ...]) -> Scores:
    """Adds up the probabilities of each label's words, in the log domain."""
    starts = np.cumsum([0, *(len(label.words) for label in labels[:-1])])
    return np.logaddexp.reduceat(scores, starts, axis=-1)


def softmax(logits: Scores) -> Scores:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Scores = odds / odds.sum(axis=-1, keepdims=True)
    return probabilities


def _own_words(centred: Scores) -> Scores:
    sizes = np.array([len(feeling.words) for feeling in FEELINGS])
    scores: Scores = _OWN_WORDS_WEIGHT * (label_scores(centred, FEELINGS) - np.log(sizes))
    return scores


def _regress(centred: Scores, targets: Scores) -> Scores:
    count = len(centred)
    # Words rise and fall together. Evening that out lets the fainter differences count.
    variances, axes = np.linalg.eigh(centred.T @ centred / count)
    scales = (variances + variances.mean() + 1e-6) ** -0.5
    projection = axes * scales / np.sqrt((variances * scales**2).sum() + 1e-6)
    features = np.column_stack([centred @ projection, np.ones(count)])
    start = _own_words(centred)
    weights = np.zeros((features.shape[1], targets.shape[1]))
    velocity = np.zeros_like(weights)
    for _ in range(_STEPS):
        errors = softmax(start + features @ weights) - targets
        velocity = 0.9 * velocity - 4 * (features.T @ errors + _REGULARISATION * weights) / count
        weights += velocity
    return np.vstack([projection @ weights[:-1], weights[-1]])
