"""Reads messages with a chat model that can score words, here or on a server."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Protocol

from actors.inference.port import JobDone, JobFailed
from models.reading import second_opinion, words
from models.reading.excerpts import combine, excerpts
from models.reading.language import foreign_language
from models.reading.reading import Reading
from models.reading.second_opinion import HARMLESS_PROBES, RISKY_PROBES, Calibration
from models.reading.word_prompt import Question, Scores, without_cues
from models.work import ReadRequest

WordScores = tuple[Scores, Scores | None]  # of each word as the answer, and as the topic

_NO_OPINION = "This model gives no second opinion."


class Scorer(Protocol):
    def score(
        self, texts: Sequence[str], wants_topic: Callable[[Scores], bool]
    ) -> list[WordScores]:
        """Asks for the topic only of texts whose first scores pass `wants_topic`."""


class WordReader:
    def __init__(self, open_scorer: Callable[[Question], Scorer], calibrate: bool) -> None:
        self._scorer = cache(open_scorer)  # beside a reader, most questions are never asked
        self._calibration_due = calibrate
        self._calibration: Calibration | None = None

    def calibrate(self) -> None:
        if self._calibration_due:
            probes = map(self._danger_log_odds, (RISKY_PROBES, HARMLESS_PROBES))
            self._calibration, self._calibration_due = second_opinion.calibrate(*probes), False

    def answer(self, jobs: dict[int, ReadRequest]) -> list[JobDone | JobFailed]:
        readings = {job_id: job for job_id, job in jobs.items() if not job.danger_only}
        events: list[JobDone | JobFailed] = [
            self._judge(job_id, job.text) for job_id, job in jobs.items() if job.danger_only
        ]
        texts = [job.text for job in readings.values()]
        for job_id, reading in zip(readings, self._read(texts) if texts else (), strict=True):
            language = foreign_language(jobs[job_id].text) if jobs[job_id].addressed else ""
            events.append(JobDone(job_id, replace(reading, language=language)))
        return events

    def _read(self, texts: Sequence[str]) -> list[Reading]:
        messages = [_lines(text) for text in texts]
        lines = [line for message in messages for line in message]
        scored = self._scorer(words.QUESTION).score(lines, words.wants_topic)
        parts = (words.reading_from(*scores) for scores in scored)
        return [combine([next(parts) for _ in message]) for message in messages]

    def _judge(self, job_id: int, text: str) -> JobDone | JobFailed:
        self.calibrate()
        if self._calibration is None:
            return JobFailed(job_id, _NO_OPINION)
        danger = self._calibration.danger(max(self._danger_log_odds(_lines(text))))
        return JobDone(job_id, Reading(danger=danger))

    def _danger_log_odds(self, lines: Sequence[str]) -> list[float]:
        scored = self._scorer(second_opinion.QUESTION).score(lines, lambda _: False)
        return [float(scores[0] - scores[1]) for scores, _ in scored]


def _lines(text: str) -> list[str]:
    return excerpts(without_cues(text), whole=False)
