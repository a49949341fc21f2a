"""Mentions that wait for their channel while another message is being written there."""

from collections.abc import Callable

from actors.guild.context import GuildContext
from actors.guild.outcomes import Outcomes
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.job_queue import REPLY_FRESH_SECONDS
from models.chat.messages import ChatMessage
from models.speaking.engine import Situation, silence
from models.why_not import Refusal

SECONDS_TO_REPLY = 180
MAX_WAITING_PER_CHANNEL = 5

_MERGED = Refusal(
    "merged", "The bot will answer this once it has finished the message it is writing."
)
_WROTE_AGAIN = Refusal("merged", "That member wrote again, and one answer covers both messages.")
_CROWDED_OUT = Refusal(
    "busy", "Too many people were waiting for an answer here, so the bot skipped this one."
)


def reply_deadline(message: ChatMessage, now: float) -> float:
    """From the posting, however long it then waited."""
    return min(message.time, now) + SECONDS_TO_REPLY


class ReplyQueue:
    """It holds each person's newest mention, and the earlier ones become its context."""

    def __init__(self, context: GuildContext, tasks: Tasks, outcomes: Outcomes) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes

    def is_writing_in(self, channel_id: int) -> bool:
        return any(task.channel_id == channel_id for task in self._tasks.of(Work.MESSAGE))

    def add(self, situation: Situation, then: Callable[[Situation], object]) -> None:
        message = situation.message
        assert message is not None
        self.withdraw(message)
        waiting = self._waiting_in(message.channel_id)
        if len(waiting) >= MAX_WAITING_PER_CHANNEL:
            self._tasks.stop(waiting[0], _CROWDED_OUT)
        self._outcomes.stay_silent(silence(situation, _MERGED))
        deadline = reply_deadline(message, self._context.clock.now())
        task = Task(Work.WAITING, deadline, message.channel_id, message)
        task.addressed = situation.addressed
        self._tasks.start(task, self._wait(task, situation, then))

    def withdraw(self, newer: ChatMessage) -> None:
        for task in self._waiting_in(newer.channel_id):
            if task.message and task.message.speaker == newer.speaker:
                self._tasks.stop(task, _WROTE_AGAIN)

    def wake_next(self, channel_id: int) -> None:
        """In order while it keeps up. Once it is behind, stale ones wait for a spare moment."""
        fresh_from = self._context.clock.now() + SECONDS_TO_REPLY - REPLY_FRESH_SECONDS
        if waiting := self._waiting_in(channel_id):
            fresh = (task for task in waiting if task.deadline >= fresh_from)
            self._tasks.wake(next(fresh, waiting[0]))

    async def _wait(
        self, task: Task, situation: Situation, then: Callable[[Situation], object]
    ) -> None:
        why_not = await self._tasks.pause(task)
        while why_not is None and self.is_writing_in(situation.channel_id):
            why_not = await self._tasks.pause(task)
        if why_not is None:
            then(situation._replace(message=task.message))
        else:
            self._outcomes.stay_silent(silence(situation, why_not))
        if not self.is_writing_in(situation.channel_id):
            self.wake_next(situation.channel_id)

    def _waiting_in(self, channel_id: int) -> list[Task]:
        tasks = self._tasks.of(Work.WAITING)
        return [task for task in tasks if task.channel_id == channel_id and task.step]
