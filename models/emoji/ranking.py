"""Ranks the palette by what each emoji is worth, given how likely each feeling and topic is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.emoji.palette import (
    CHEERFUL,
    EMOJI,
    FEELINGS,
    HEAVY,
    MILD,
    TENDER,
    TOPICS,
    Label,
    plain_form,
)
from models.reading.calibration import topic_probabilities
from models.reading.word_prompt import Scores
from models.work import Candidate, PickRequest, Ranking

CANDIDATES = 5

# An emoji that fits is worth 1. On the wrong kind of news it costs this much.
_CHEERFUL_COST = {"grave": 8.0, "bad": 6.0, "sour": 0.5}
_HEAVY_COST = {"good": 0.7, "plain": 0.7}
_DETACHED_COST = {"grave": 0.5, "bad": 0.3}

_RANK_STEP = 0.015  # each place further down a feeling's list
_MILD_WORTH = 0.15
_SURE_WORTH = 0.5
_CUSTOM_BONUS = 1.03


@dataclass(frozen=True, slots=True)
class Reading:
    """What the model made of a message."""

    feelings: Scores  # a probability for each feeling
    topic_scores: Scores | None = None  # each word's score as the topic, if worth reading


def _cost(emoji: str, feeling: Label) -> float:
    if emoji in feeling.emoji or emoji in TENDER:
        return 0
    costs = (
        _CHEERFUL_COST if emoji in CHEERFUL else _HEAVY_COST if emoji in HEAVY else _DETACHED_COST
    )
    return costs.get(feeling.news, 0)


def _fits(labels: tuple[Label, ...]) -> Scores:
    table = np.zeros((len(labels), len(EMOJI)))
    for row, label in zip(table, labels, strict=True):
        for place, emoji in enumerate(label.emoji):
            row[EMOJI.index(emoji)] = 1 - _RANK_STEP * place
    return table


_FEELING_FITS = _fits(FEELINGS)
_TOPIC_FITS = _fits(TOPICS)
_COSTS = np.array([[_cost(emoji, feeling) for emoji in EMOJI] for feeling in FEELINGS])
_FLOORS = np.array([_MILD_WORTH * (emoji in MILD) for emoji in EMOJI])
_TOPIC_SUITS = np.array([feeling.topic for feeling in FEELINGS])
_TOPIC_COSTS = np.array([_CHEERFUL_COST.get(feeling.news, 0) for feeling in FEELINGS])
_GOOD = np.array([feeling.news == "good" for feeling in FEELINGS])
_GRAVE = np.array([feeling.news == "grave" for feeling in FEELINGS])
_PLAIN_FORMS = {emoji: plain_form(emoji) for emoji in EMOJI}


def wants_topic(feelings: Scores) -> bool:
    """Asking takes another pass, so it is done only if a topic's emoji could come first."""
    return bool(feelings @ (_TOPIC_SUITS - _TOPIC_COSTS) > _worth(Reading(feelings)).max())


def may_be_laughing_it_off(reading: Reading) -> bool:
    """Models hear the laugh in "haha, I got fired" and miss the news."""
    return bool(reading.feelings @ _GOOD >= 0.5)


def with_straight_face(reading: Reading, without_laughter: Reading) -> Reading:
    return without_laughter if without_laughter.feelings @ _GRAVE >= 0.5 else reading


def rank(reading: Reading, request: PickRequest, twins: Mapping[str, str | None]) -> Ranking:
    """`twins` gives, for a custom emoji's label, the palette emoji that it stands beside."""
    values = _worth(reading)
    if not np.isfinite(values).all():
        return Ranking((), sure=False)
    worth = dict(zip(EMOJI, values.tolist(), strict=True))
    banned = {plain_form(emoji) for emoji in request.banned}
    allowed = {emoji: value for emoji, value in worth.items() if _PLAIN_FORMS[emoji] not in banned}
    for custom in request.custom:
        twin = twins.get(custom.label)
        if twin and custom.code not in banned:
            allowed[custom.code] = worth[twin] * _CUSTOM_BONUS
    best = sorted(allowed, key=allowed.__getitem__, reverse=True)[:CANDIDATES]
    candidates = tuple(
        Candidate(emoji, min(max(allowed[emoji], 0), 1))
        for emoji in best
        if allowed[emoji] > 0 or emoji == best[0]
    )
    return Ranking(candidates, sure=bool(candidates) and candidates[0].score >= _SURE_WORTH)


def twin_of(reading: Reading) -> str | None:
    """The palette emoji that means what a custom emoji's label means, if the model can tell."""
    worth = _worth(reading)
    says_nothing = FEELINGS[reading.feelings.argmax()].name == "plain"
    return EMOJI[worth.argmax()] if worth.max() >= _SURE_WORTH and not says_nothing else None


def _worth(reading: Reading) -> Scores:
    gains = reading.feelings @ _FEELING_FITS
    if reading.topic_scores is not None:
        topics = topic_probabilities(reading.topic_scores)
        gains += reading.feelings @ _TOPIC_SUITS * topics @ _TOPIC_FITS
    worth: Scores = np.maximum(gains, _FLOORS) - reading.feelings @ _COSTS
    return worth
