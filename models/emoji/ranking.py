"""Ranks the palette by what each emoji is worth, given how likely each feeling and topic is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from models.emoji.palette import (
    CARING,
    CHEERFUL,
    EMOJI,
    FEELINGS,
    HEAVY,
    MILD,
    TENDER,
    TOPICS,
    Feeling,
    plain_form,
)
from models.reading.danger import may_be_danger
from models.reading.reading import Reading

CANDIDATES = 5

# An emoji that fits is worth 1. On the wrong kind of news it costs this much. The figures
# were chosen on held-out examples: the reader underrates let-downs more than tragedies.
_CHEERFUL_COST = {"grave": 10.0, "bad": 14.0, "sour": 0.5}
_TOPIC_COST = {"grave": 10.0, "bad": 5.0, "sour": 0.3}  # rain on a grumble about rain is no insult
_HEAVY_COST = {"good": 1.0, "plain": 1.0}
_DETACHED_COST = {"grave": 0.5, "bad": 0.3}

_RANK_STEP = 0.015  # each place further down a feeling's list
_MILD_WORTH = 0.08
_SURE_WORTH = 0.5
_CUSTOM_BONUS = 1.03
_TOPIC_EMOJI = frozenset(TOPICS.values())


@dataclass(frozen=True, slots=True)
class Candidate:
    emoji: str
    score: float  # 0 to 1


@dataclass(frozen=True, slots=True)
class Ranking:
    candidates: tuple[Candidate, ...]  # best first; empty for a blank reading
    sure: bool


def _fit(emoji: str, feeling: Feeling) -> float:
    if emoji not in feeling.emoji:
        return 0
    return feeling.fit * (1 - _RANK_STEP * feeling.emoji.index(emoji))


def _cost(emoji: str, feeling: Feeling) -> float:
    if emoji in feeling.emoji or (emoji in TENDER and feeling.news in ("bad", "grave")):
        return 0
    for kind, costs in (
        (_TOPIC_EMOJI, _TOPIC_COST),
        (CHEERFUL, _CHEERFUL_COST),
        (HEAVY, _HEAVY_COST),
    ):
        if emoji in kind:
            return costs.get(feeling.news, 0)
    return _DETACHED_COST.get(feeling.news, 0)


_FITS = np.array([[_fit(emoji, feeling) for emoji in EMOJI] for feeling in FEELINGS.values()])
_COSTS = np.array([[_cost(emoji, feeling) for emoji in EMOJI] for feeling in FEELINGS.values()])
_FLOORS = np.array([_MILD_WORTH * (emoji in MILD) for emoji in EMOJI])
_TOPIC_SUITS = np.array([feeling.topic for feeling in FEELINGS.values()])
_COLUMNS = {emoji: column for column, emoji in enumerate(EMOJI)}


def rank(
    reading: Reading, banned: Collection[str] = (), custom: Mapping[str, str] | None = None
) -> Ranking:
    """`custom` gives, for the code of a guild's own emoji, the palette emoji that it stands for."""
    banned = {plain_form(emoji) for emoji in banned}
    if may_be_danger(reading):
        return Ranking(tuple(Candidate(each, 1) for each in CARING if each not in banned), True)
    if not reading.feelings:
        return Ranking((), sure=False)
    values = _worth(reading)
    likeliest = np.argsort(-values, kind="stable")[: CANDIDATES + len(banned)]
    worth = {EMOJI[column]: float(values[column]) for column in likeliest}
    for code, meaning in (custom or {}).items():
        worth[code] = float(values[_COLUMNS[meaning]]) * _CUSTOM_BONUS
    allowed = [emoji for emoji in worth if plain_form(emoji) not in banned]
    best = sorted(allowed, key=worth.__getitem__, reverse=True)[:CANDIDATES]
    scale = max(1, worth[best[0]]) if best else 1
    candidates = tuple(
        Candidate(emoji, max(worth[emoji], 0) / scale)
        for emoji in best
        if worth[emoji] > 0 or emoji == best[0]
    )
    return Ranking(candidates, sure=bool(candidates) and candidates[0].score >= _SURE_WORTH)


def meaning_of(label: Reading) -> str | None:
    """The palette emoji that means what a custom emoji's label means, if the model can tell."""
    if (
        not label.feelings
        or label.feelings.get("plain", 0) + label.feelings.get("fragment", 0) > 0.5
    ):
        return None
    worth = _worth(label)
    return EMOJI[worth.argmax()] if worth.max() >= _SURE_WORTH else None


def _worth(reading: Reading) -> NDArray[np.float64]:
    feelings = np.array([reading.feelings.get(name, 0) for name in FEELINGS])
    gains, suits = feelings @ _FITS, feelings @ _TOPIC_SUITS
    for topic, chance in reading.topics.items():
        gains[_COLUMNS[TOPICS[topic]]] += suits * chance
    worth: NDArray[np.float64] = np.maximum(gains, _FLOORS) - feelings @ _COSTS
    return worth
