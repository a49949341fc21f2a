"""From a chat model's scores for words to a Reading."""

import tomllib
from importlib.resources import files

import numpy as np

from models.emoji.palette import FEELINGS
from models.reading.heads import softmax
from models.reading.reading import Reading, likely
from models.reading.word_prompt import Scores

_TABLE = tomllib.loads((files("models.reading") / "words.toml").read_text("utf-8"))
_GROUPS = [
    words.split()
    for words in (_TABLE["danger"], *_TABLE["feelings"].values(), *_TABLE["topics"].values())
]
_SIZES = np.array([len(group) for group in _GROUPS])
_FIRST_TOPIC = 1 + len(_TABLE["feelings"])

WORDS = tuple(word for group in _GROUPS for word in group)

# A chat model is not asked what a reaction is worth, so that follows from the kind of news.
_WORTH = {"good": 0.8, "plain": 0.3, "sour": 0.2, "bad": 0.5, "grave": 0.6}


def reading_from(feeling_scores: Scores, topic_scores: Scores | None = None) -> Reading:
    if not np.isfinite(feeling_scores).all():
        return Reading()
    danger, *chances = softmax(_group_scores(feeling_scores)[:_FIRST_TOPIC]).tolist()
    feelings = likely(_TABLE["feelings"], chances)
    feelings["sadness"] = feelings.get("sadness", 0) + danger
    topics = {}
    if topic_scores is not None:
        topics = likely(
            _TABLE["topics"], softmax(_group_scores(topic_scores)[_FIRST_TOPIC:]).tolist()
        )
    worth = sum(chance * _WORTH[FEELINGS[name].news] for name, chance in feelings.items())
    return Reading(feelings, topics, danger=danger, worth=worth)


def _group_scores(scores: Scores) -> Scores:
    """Adds up the probabilities of each label's words, in the log domain."""
    return np.logaddexp.reduceat(scores, _SIZES.cumsum() - _SIZES)
