"""Keeps each speaker's lines in order while they are read, as one may speak of danger."""

from collections.abc import Iterator
from contextlib import contextmanager

from actors.guild.tasks import Task, Tasks
from models.chat.messages import Speaker
from models.why_not import Refusal

# Only the newest few of one speaker could be answered, and the rest must not hold others up.
MAX_MENTIONS_WAITING = 16
_SECONDS_FOR_EARLIER_CHATTER = 5

OVERTAKEN = Refusal("busy", "That member wrote more before the bot could read this message.")


class SpeakerOrder:
    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._lines: dict[Speaker, list[Task]] = {}  # oldest first

    @contextmanager
    def in_line(self, speaker: Speaker, task: Task) -> Iterator[None]:
        line = self._lines.setdefault(speaker, [])
        line.append(task)
        mentions = [each for each in line if each.addressed]
        if len(mentions) > MAX_MENTIONS_WAITING:
            line.remove(mentions[0])
            self._tasks.interrupt(mentions[0], OVERTAKEN)
        try:
            yield
        finally:
            if task in line:
                line.remove(task)
                if not line:
                    del self._lines[speaker]

    async def wait_for_earlier(self, speaker: Speaker, task: Task) -> None:
        """Chatter that a flood keeps waiting is given up, and only checked for phrases."""
        line = self._lines.get(speaker, [])
        while task in line and line[0] is not task:
            if await self._tasks.pause(task, line[0], _SECONDS_FOR_EARLIER_CHATTER) is None:
                continue
            if task.stopped or task not in line:
                return
            for earlier in line[: line.index(task)]:
                if not earlier.addressed:
                    self._tasks.interrupt(earlier, OVERTAKEN)
            if await self._tasks.pause(task, line[0]):
                return
