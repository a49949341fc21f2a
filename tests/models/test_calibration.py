import numpy as np
import pytest

from models.emoji.palette import FEELINGS, WORDS
from models.reading.calibration import fit

FIRST_WORDS = np.cumsum([0, *(len(feeling.words) for feeling in FEELINGS[:-1])])


def scores_from_a_model_with_habits(count, seed):
    """It lifts a word of the true feeling, but likes some words far more whatever it reads."""
    rng = np.random.default_rng(seed)
    feelings = np.arange(count) % len(FEELINGS)
    scores = np.random.default_rng(0).normal(0, 4, len(WORDS)) + rng.normal(
        0, 1, (count, len(WORDS))
    )
    scores[np.arange(count), FIRST_WORDS[feelings]] += 6
    return scores, feelings


def accuracy(examples):
    scores, feelings = scores_from_a_model_with_habits(220, seed=1)
    calibration = fit(*scores_from_a_model_with_habits(examples, seed=2))
    return np.mean(calibration.feelings(scores).argmax(axis=1) == feelings)


def test_examples_undo_a_models_habits():
    assert accuracy(0) < 0.5 < 0.8 < accuracy(88) <= accuracy(440)


@pytest.mark.parametrize("count", [0, 1, 200])
def test_a_model_that_scores_everything_alike_still_gives_probabilities(count):
    calibration = fit(np.zeros((count, len(WORDS))), np.arange(count) % len(FEELINGS))
    assert calibration.feelings(np.zeros(len(WORDS))).sum() == pytest.approx(1)
