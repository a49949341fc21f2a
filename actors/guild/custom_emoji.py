"""Learns what a guild's own emoji mean, by having their labels read when nothing else waits."""

import math

from actors.events import StepDone
from actors.guild.desk import Desk
from actors.inference.jobs import Job, Priority
from models.emoji.policy import custom_labels
from models.emoji.ranking import meaning_of
from models.reading.reading import Reading
from models.work import ReadRequest

_READ_AT_ONCE = 4


class CustomEmoji:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.under_way: dict[str, str] = {}  # the labels being read
        self._labels: dict[str, str] = {}  # by the emoji's code
        self._meanings: dict[str, str | None] = {}  # by label

    def meanings(self) -> dict[str, str]:
        """By code, the palette emoji that each stands for."""
        found = ((code, self._meanings.get(label)) for code, label in self._labels.items())
        return {code: meaning for code, meaning in found if meaning}

    def on_settings(self) -> None:
        self._labels = custom_labels(self._desk.guild)
        in_use = set(self._labels.values())
        self._meanings = {label: each for label, each in self._meanings.items() if label in in_use}
        self.read_more()

    def on_step(self, done: StepDone) -> None:
        label = self.under_way.pop(done.errand_id)
        # After a failure it waits for the next reaction, or a model that is down would be pestered.
        if isinstance(done.outcome, Reading):
            self._meanings[label] = meaning_of(done.outcome)
            self.read_more()

    def read_more(self) -> None:
        desk = self._desk
        for label in self._labels.values():
            if len(self.under_way) >= _READ_AT_ONCE:
                return
            if label not in self._meanings and label not in self.under_way.values():
                read_id = desk.new_id()
                self.under_way[read_id] = label
                request, done = ReadRequest(label), desk.step(read_id, "model")
                desk.model.order(
                    Job(desk.guild.info.id, request, Priority.BACKGROUND, math.inf, done)
                )
