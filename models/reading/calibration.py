"""Turns one model's word scores into the probability of each feeling.

A feeling starts with the score of its own words, less the model's habitual liking for them. A
small logistic regression over all the words then corrects that, as far as its examples allow.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.emoji.palette import FEELINGS, TOPICS, WORDS
from models.reading.word_prompt import Scores

_SIZES = np.array([len(label.words) for label in FEELINGS + TOPICS])

_REGULARISATION = 0.35
_STEPS = 100
_FEWEST_EXAMPLES = 16


@dataclass(frozen=True, slots=True)
class Calibration:
    # A row for each word, then one of constants. A column for each feeling, then the word's mean.
    table: Scores

    def feelings(self, scores: Scores) -> Scores:
        weights, constants, means = self.table[:-1, :-1], self.table[-1, :-1], self.table[:-1, -1]
        centred = scores - means
        return _softmax(_own_words(centred) + centred @ weights + constants)


def fit(scores: Scores, feelings: Sequence[int]) -> Calibration:
    """Works from no examples upward, trusting them more as they add up."""
    count = len(scores)
    table = np.zeros((len(WORDS) + 1, len(FEELINGS) + 1))
    table[:-1, -1] = means = scores.sum(axis=0) / (count + 2)
    if count >= _FEWEST_EXAMPLES:
        table[:, :-1] = _regress(scores - means, np.eye(len(FEELINGS))[list(feelings)])
    return Calibration(table)


def topic_probabilities(scores: Scores) -> Scores:
    """Models name a topic well enough without calibration."""
    return _softmax(_label_scores(scores)[len(FEELINGS) :])


def _label_scores(scores: Scores) -> Scores:
    """Adds up the probabilities of each label's words, in the log domain."""
    return np.logaddexp.reduceat(scores, _SIZES.cumsum() - _SIZES, axis=-1)


def _softmax(logits: Scores) -> Scores:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Scores = odds / odds.sum(axis=-1, keepdims=True)
    return probabilities


def _own_words(centred: Scores) -> Scores:
    scores: Scores = _label_scores(centred) - np.log(_SIZES)
    return scores[..., : len(FEELINGS)]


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
        errors = _softmax(start + features @ weights) - targets
        velocity = 0.9 * velocity - 4 * (features.T @ errors + _REGULARISATION * weights) / count
        weights += velocity
    return np.vstack([projection @ weights[:-1], weights[-1]])
