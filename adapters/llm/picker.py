"""Picks emoji with any model that can score words, here or on a server."""

import re
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from adapters.llm.calibrator import Calibrator
from models.emoji.ranking import (
    Reading,
    may_be_laughing_it_off,
    rank,
    twin_of,
    wants_topic,
    with_straight_face,
)
from models.reading.word_prompt import Scores, tidy, without_laughter
from models.work import PickRequest, Ranking

_WARM_UP_SECONDS = 2.5
_WARM_UP_EXAMPLES = 288
_LABELS_PER_PICK = 8  # a guild's other custom emoji are read in idle time
_MOST_LABELS = 20_000
_WORD_BREAK = re.compile(r"[_\d]+|(?<=[a-z])(?=[A-Z])")

WordScores = tuple[Scores, Scores | None]  # of each word as the feeling, and as the topic


class Scorer(Protocol):
    def score(
        self, texts: Sequence[str], wants_topic: Callable[[Scores], bool]
    ) -> list[WordScores]:
        """Asks for the topic only of texts whose feeling scores pass `wants_topic`."""


class Picker:
    def __init__(self, scorer: Scorer, calibrator: Calibrator, calibrate: bool) -> None:
        self._scorer = scorer
        self._calibrator = calibrator
        self._calibrate = calibrate
        self._twins: dict[str, str | None] = {}
        self._unread_labels: dict[str, None] = {}

    @property
    def has_chores(self) -> bool:
        return bool(self._unread_labels) or self._calibrating

    @property
    def _calibrating(self) -> bool:
        return self._calibrate and not self._calibrator.finished

    def warm_up(self) -> None:
        """The first few examples do the most good, so a new model reads them before it starts."""
        deadline = time.monotonic() + _WARM_UP_SECONDS
        while (
            self._calibrating
            and self._calibrator.examples_read < _WARM_UP_EXAMPLES
            and time.monotonic() < deadline
        ):
            self.do_chore()

    def do_chore(self) -> None:
        """About one pick's worth of the work that can wait."""
        if self._unread_labels:
            self._learn(list(self._unread_labels)[:2])
        else:
            self._calibrator.advance(self._feeling_scores)

    def pick(self, requests: Sequence[PickRequest]) -> list[Ranking]:
        labels = dict.fromkeys(custom.label for request in requests for custom in request.custom)
        unknown = [label for label in labels if label not in self._twins]
        new = [label for label in unknown if label not in self._unread_labels]
        self._unread_labels |= dict.fromkeys(new[: _MOST_LABELS - len(self._unread_labels)])
        self._learn(unknown[: _LABELS_PER_PICK if new else 1])
        texts = [tidy(request.text) for request in requests]
        readings = list(map(self._look_past_laughter, texts, self._read(texts)))
        return [rank(*pair, self._twins) for pair in zip(readings, requests, strict=True)]

    def _look_past_laughter(self, text: str, reading: Reading) -> Reading:
        rest = without_laughter(text)
        if rest and rest != text and may_be_laughing_it_off(reading):
            return with_straight_face(reading, *self._read([rest]))
        return reading

    def _learn(self, labels: Sequence[str]) -> None:
        readings = self._read([tidy(_WORD_BREAK.sub(" ", label)).lower() for label in labels])
        for label, reading in zip(labels, readings, strict=True):
            self._unread_labels.pop(label, None)
            self._twins[label] = twin_of(reading)
            if len(self._twins) > _MOST_LABELS:
                del self._twins[next(iter(self._twins))]

    def _read(self, texts: Sequence[str]) -> list[Reading]:
        feelings = self._calibrator.calibration.feelings
        scored = self._scorer.score(texts, lambda scores: wants_topic(feelings(scores)))
        return [Reading(feelings(scores), topic_scores) for scores, topic_scores in scored]

    def _feeling_scores(self, text: str) -> Scores:
        ((scores, _),) = self._scorer.score([tidy(text)], lambda _: False)
        return scores
