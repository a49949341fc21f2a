"""From a chat model's scores for words to a Reading, for a host that has no reader."""

import tomllib
from importlib.resources import files

import numpy as np

from models.emoji.palette import FEELINGS
from models.reading.heads import softmax
from models.reading.reading import Reading, likely
from models.reading.word_prompt import Question, Scores

_TABLE = tomllib.loads((files("models.reading") / "words.toml").read_text("utf-8"))
_FEELINGS, _TOPICS = list(_TABLE["feelings"]), list(_TABLE["topics"])
_GROUPS = [each.split() for each in (*_TABLE["feelings"].values(), *_TABLE["topics"].values())]
_SIZES = np.array([len(group) for group in _GROUPS])

QUESTION = Question(
    _TABLE["heading"],
    tuple(map(tuple, _TABLE["examples"])),
    tuple(word for group in _GROUPS for word in group),
)

# Chat models overlook bad news, and seldom say "about". These are added to their log-odds.
_LEANINGS = np.array(
    [{"sadness": 1, "trouble": 1, "sharing": 2}.get(name, 0) for name in _FEELINGS]
)
_TOPIC_ASKED_FROM = 0.15
# A chat model is not asked what a reaction is worth, so that follows from the kind of news.
_WORTH = {"good": 0.8, "plain": 0.3, "sour": 0.2, "bad": 0.5, "grave": 0.6}


def wants_topic(scores: Scores) -> bool:
    """Asking takes another pass."""
    feelings = reading_from(scores).feelings
    return sum(p for name, p in feelings.items() if FEELINGS[name].topic) >= _TOPIC_ASKED_FROM


def reading_from(scores: Scores, topic_scores: Scores | None = None) -> Reading:
    if not np.isfinite(scores).all():
        return Reading()
    chances = softmax(_by_label(scores)[: len(_FEELINGS)] + _LEANINGS)
    feelings, topics = likely(_FEELINGS, chances.tolist()), {}
    if topic_scores is not None:
        topics = likely(_TOPICS, softmax(_by_label(topic_scores)[len(_FEELINGS) :]).tolist())
    worth = sum(chance * _WORTH[FEELINGS[name].news] for name, chance in feelings.items())
    return Reading(feelings, topics, worth=worth)


def _by_label(scores: Scores) -> Scores:
    """Adds up the probabilities of each label's words, in the log domain."""
    return np.logaddexp.reduceat(scores, _SIZES.cumsum() - _SIZES)
