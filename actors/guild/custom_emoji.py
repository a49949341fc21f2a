"""Learns what a guild's own emoji mean, by having their labels read when nothing else waits."""

import math

from actors.guild.context import GuildContext
from actors.guild.readings import read_text
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from models.emoji.policy import custom_labels
from models.emoji.ranking import meaning_of
from models.why_not import WhyNot
from models.work import ReadRequest


class CustomEmoji:
    def __init__(self, context: GuildContext, tasks: Tasks) -> None:
        self._context, self._tasks = context, tasks
        self._labels: dict[str, str] = {}  # by the emoji's code
        self._meanings: dict[str, str | None] = {}  # by label

    def meanings(self) -> dict[str, str]:
        """By code, the palette emoji that each stands for."""
        found = ((code, self._meanings.get(label)) for code, label in self._labels.items())
        return {code: meaning for code, meaning in found if meaning}

    def on_settings(self) -> None:
        self._labels = custom_labels(self._context.guild)
        in_use = set(self._labels.values())
        self._meanings = {label: each for label, each in self._meanings.items() if label in in_use}
        self.read_more()

    def read_more(self) -> None:
        if self._next_label() is not None and not self._tasks.of(Work.EMOJI_LABEL):
            task = Task(Work.EMOJI_LABEL, math.inf)
            self._tasks.start(task, self._read_labels(task))

    async def _read_labels(self, task: Task) -> None:
        context = self._context
        while (label := self._next_label()) is not None:
            request = ReadRequest(label)
            reading = await read_text(context, self._tasks, task, request, Priority.BACKGROUND)
            if isinstance(reading, WhyNot):
                return  # until the next reaction, or a model that is down would be pestered
            self._meanings[label] = meaning_of(reading)

    def _next_label(self) -> str | None:
        return next((each for each in self._labels.values() if each not in self._meanings), None)
