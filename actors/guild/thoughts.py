"""Gathers a thought that is typed in pieces, so that it gets one answer."""

from collections.abc import Callable
from dataclasses import dataclass, field

from actors.guild.context import GuildContext
from actors.guild.outcomes import Outcomes
from actors.guild.reply_queue import SECONDS_TO_REPLY, reply_deadline
from actors.guild.tasks import Task, Tasks, Work
from models.chat.addressing import Addressed, aimed_at_someone_else
from models.chat.messages import ChatMessage, Speaker
from models.reading.reading import Reading
from models.recent import Recent
from models.speaking import spending, turns
from models.speaking.engine import Situation, silence
from models.why_not import Refusal, WhyNot

SECONDS_FOR_NEXT_PIECE = 5
SECONDS_AFTER_TYPING = 10  # as long as Discord shows that someone is typing
MAX_SECONDS_FOR_THOUGHT = 30
SECONDS_TO_ADD = 10  # to a line that looked complete
MAX_RESTARTS_FOR_PIECES = 3
MAX_THOUGHTS = 50

_LATER_PIECE = Refusal("merged", "That member wrote more, and one answer covers all of it.")


@dataclass(slots=True)
class _Thought:
    """It holds no text, so erasure has nothing to do here."""

    addressed: Addressed
    ends_by: float
    reading: Reading = field(default_factory=Reading)
    piece_ids: list[int] = field(default_factory=list)
    last_time: float = 0
    is_unfinished: bool = False
    is_question: bool = False
    answer_at: float = 0
    restarts: int = 0


class Thoughts:
    def __init__(self, context: GuildContext, tasks: Tasks, outcomes: Outcomes) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes
        self._newest: Recent[tuple[int, Speaker], _Thought] = Recent(MAX_THOUGHTS)

    def forget_what_has_expired(self, now: float) -> None:
        self._newest.remove_where(lambda thought: now - thought.last_time > SECONDS_TO_REPLY)

    def earlier_pieces(self, message: ChatMessage) -> list[int]:
        """The ids of the unanswered lines that this one carries on from."""
        found = self._unanswered(message)
        return found[0].piece_ids if found else []

    def is_waiting_for(self, message: ChatMessage) -> bool:
        found = self._unanswered(message)
        return found is not None and found[1].work is Work.PIECE

    def add(
        self,
        situation: Situation,
        said: turns.Said,
        is_filler: bool,
        then: Callable[[Situation], object],
    ) -> None:
        """Calls `then` at once for a complete line, and for another when no more has come."""
        message, addressed, now = situation.message, situation.addressed, self._context.clock.now()
        assert message is not None
        assert addressed is not None
        thought = self._take_over(message, addressed, said)
        thought = thought or _Thought(addressed, now + MAX_SECONDS_FOR_THOUGHT)
        thought.is_unfinished = is_filler or turns.looks_unfinished(said, bool(thought.piece_ids))
        thought.piece_ids.append(message.id)
        thought.last_time, thought.is_question = message.time, said.is_question
        if addressed is not Addressed.FOLLOW_UP:
            thought.addressed = addressed
        if not (is_filler or turns.is_lead_in(said)):
            thought.reading = turns.most_telling(thought.reading, said.reading)
        self._newest.put((message.channel_id, message.speaker), thought)
        reading = thought.reading if thought.reading.feelings else said.reading
        situation = situation._replace(addressed=thought.addressed, reading=reading)
        has_room = len(self._tasks.of(Work.PIECE)) < MAX_THOUGHTS
        if thought.is_unfinished and now < thought.ends_by and has_room:
            thought.answer_at = now + SECONDS_FOR_NEXT_PIECE
            task = Task(Work.PIECE, reply_deadline(message, now), message.channel_id, message)
            task.addressed = thought.addressed
            self._tasks.start(task, self._wait(task, thought, situation, then))
        else:
            then(situation)

    def on_typing(self, channel_id: int, member_id: int) -> None:
        if thought := self._newest.get((channel_id, (member_id, ""))):
            thought.answer_at = self._context.clock.now() + SECONDS_AFTER_TYPING

    def stop_work(self, message: ChatMessage, why: WhyNot, *kinds: Work) -> None:
        """Stops what is under way for its author in that channel."""
        for task in self._tasks_for(message, *kinds):
            self._tasks.stop(task, why)

    def withdraw(self, newer: ChatMessage) -> None:
        self.stop_work(newer, _LATER_PIECE, Work.PIECE)

    def _take_over(
        self, message: ChatMessage, addressed: Addressed, said: turns.Said
    ) -> _Thought | None:
        if (found := self._unanswered(message)) is None:
            return None
        thought, task = found
        is_new = addressed is not Addressed.FOLLOW_UP or (thought.is_question and said.is_question)
        if is_new and not thought.is_unfinished:
            return None
        if task.work is Work.MESSAGE:
            if thought.restarts >= MAX_RESTARTS_FOR_PIECES:
                return None
            thought.restarts += 1
            spending.give_back_reply(self._context.guild, message.author_id)
        self._tasks.stop(task, _LATER_PIECE)
        return thought

    def _unanswered(self, message: ChatMessage) -> tuple[_Thought, Task] | None:
        thought, guild = (
            self._newest.get((message.channel_id, message.speaker)),
            self._context.guild,
        )
        if thought is None:
            return None
        for task in self._tasks_for(message, Work.PIECE, Work.WAITING, Work.MESSAGE):
            if task.message and task.message.id == thought.piece_ids[-1] and not task.has_posted:
                soon = thought.is_unfinished or message.time - thought.last_time <= SECONDS_TO_ADD
                aside = aimed_at_someone_else(guild, guild.conversation_of(message), message)
                return (thought, task) if soon and not aside else None
        return None

    def _tasks_for(self, message: ChatMessage, *kinds: Work) -> list[Task]:
        return [
            task
            for kind in kinds
            for task in self._tasks.of(kind)
            if task.channel_id == message.channel_id
            and task.message
            and task.message.speaker == message.speaker
            and not task.stopped
            and not (task.decision and task.decision.fixed_text)
        ]

    async def _wait(
        self,
        task: Task,
        thought: _Thought,
        situation: Situation,
        then: Callable[[Situation], object],
    ) -> None:
        waited_until = 0.0
        while not task.stopped and waited_until < min(thought.answer_at, thought.ends_by):
            waited_until = min(thought.answer_at, thought.ends_by)
            await self._tasks.pause(task, seconds=waited_until - self._context.clock.now())
        if task.stopped:
            self._outcomes.stay_silent(silence(situation, task.stopped))
        else:
            then(situation._replace(message=task.message))
