"""Has a message read by a model, and remembers the newest readings without their text."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from actors.guild.context import GuildContext
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from models.chat.erasure import Erasure
from models.chat.messages import ChatMessage, Source
from models.reading.danger import unread
from models.reading.reading import Reading
from models.recent import Recent
from models.why_not import Refusal, WhyNot
from models.work import ReadRequest

SECONDS_TO_READ = 45
MAX_CHATTER_WAITING = 32
_REMEMBERED = 50  # as many as a scheduled reaction chooses from by default

_BUSY = Refusal("busy", "Messages were coming faster than the bot could read them.")


class ReadMessage(NamedTuple):
    message: ChatMessage
    reading: Reading  # with `why_unread`, from the phrase check alone
    asked_at: float
    why_unread: WhyNot | None = None


async def read_text(
    context: GuildContext,
    tasks: Tasks,
    task: Task,
    request: ReadRequest,
    priority: Priority = Priority.DIRECT,
    seconds: float = math.inf,
) -> Reading | WhyNot:
    """One step of the task, within `seconds` or whatever time the task has left."""
    now = context.clock.now()
    terms = context.terms(priority, now, min(task.deadline, now + seconds))
    return await tasks.call(task, partial(context.models.read, request, terms))


class Readings:
    def __init__(self, context: GuildContext, tasks: Tasks) -> None:
        self._context, self._tasks = context, tasks
        self._remembered: Recent[int, tuple[Source, Reading]] = Recent(_REMEMBERED)

    def known(self, message: ChatMessage) -> Reading | None:
        source, reading = self._remembered.get(message.id, (None, Reading()))
        if source is None or source.text_hash != message.text_hash:
            return None
        return replace(reading, danger=1) if message.id in self._context.guild.withheld else reading

    def new_task(self, message: ChatMessage, work: Work) -> Task:
        deadline = self._context.clock.now() + SECONDS_TO_READ
        return Task(work, deadline, message.channel_id, message)

    async def read(self, task: Task, priority: Priority) -> ReadMessage:
        """A guild may have less chatter waiting as the model's queue fills."""
        context, message, now = self._context, task.message, self._context.clock.now()
        assert message is not None
        allowed = MAX_CHATTER_WAITING * context.models.room()
        if priority is Priority.CHATTER and len(self._tasks.of(Work.READING)) - 1 >= allowed:
            return ReadMessage(message, unread(message.text), now, _BUSY)
        request = ReadRequest(message.text, addressed=priority is Priority.DIRECT)
        reading = await read_text(context, self._tasks, task, request, priority)
        if isinstance(reading, WhyNot):
            return ReadMessage(message, unread(message.text), now, reading)
        self._remembered.put(message.id, (message.source, reading.for_keeping()))
        return ReadMessage(message, reading, now)

    def erase(self, erasure: Erasure) -> None:
        if not erasure.context_only:
            self._remembered.remove_where(lambda kept: erasure.covers(kept[0]))
