"""Removes a message of the bot's at a cross mark from the member it answered, or a moderator."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from actors.events import ReactionChanged
from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.outcomes import Outcomes
from actors.guild.tasks import Task, Tasks, Work
from actors.outcomes import MessageRemoved
from models.chat.messages import ChatMessage, Sender
from models.guild.guild import SECONDS_BETWEEN_PARTS
from models.why_not import Refusal, WhyNot

SECONDS_TO_REMOVE = 120
MAX_LOOK_UPS = 8  # at once, as any member's cross mark on an old message brings one
_HISTORY_SEARCHED = 100

_REMOVED = Refusal("message_deleted", "A member removed the start of the bot's answer.")


class Removal:
    def __init__(
        self, context: GuildContext, tasks: Tasks, outcomes: Outcomes, eraser: Eraser
    ) -> None:
        self._context, self._tasks = context, tasks
        self._outcomes, self._eraser = outcomes, eraser

    def on_cross_mark(self, mark: ReactionChanged) -> None:
        guild = self._context.guild
        task = Task(Work.FEEDBACK, self._context.clock.now() + SECONDS_TO_REMOVE)
        answered = guild.answered_by_line.get(mark.message_id)
        if answered is None:
            if mark.by_moderator or len(self._tasks.of(Work.FEEDBACK)) < MAX_LOOK_UPS:
                self._tasks.start(task, self._look_up_and_remove(task, mark))
        elif mark.by_moderator or answered.author_id == mark.member_id:
            for writing in self._tasks.of(Work.MESSAGE):
                about = writing.channel_id, writing.message.id if writing.message else 0
                if writing.has_posted and about == (answered.channel_id, answered.id):
                    self._tasks.stop(writing, _REMOVED)
            parts = guild.parts_of(mark.message_id)
            self._tasks.start(task, self._remove(task, mark.channel_id, parts))

    async def _look_up_and_remove(self, task: Task, mark: ReactionChanged) -> None:
        """For a message from before a restart, or one whose question has been erased."""
        chat, place = self._context.chat, self._context.place(mark.channel_id)
        marked: ChatMessage | WhyNot = await self._tasks.fetch(
            task, partial(chat.fetch, place, mark.message_id)
        )
        if isinstance(marked, WhyNot):
            if mark.by_moderator:
                await self._remove(task, mark.channel_id, [mark.message_id])
            return
        if marked.sender is not Sender.SELF:
            return
        if marked.quoted and not self._may_remove(mark, marked):
            return
        history: tuple[ChatMessage, ...] | WhyNot = await self._tasks.fetch(
            task, partial(chat.history, place, _HISTORY_SEARCHED)
        )
        parts = _parts_around(marked, () if isinstance(history, WhyNot) else history)
        if self._may_remove(mark, parts[0]):
            await self._remove(task, mark.channel_id, [part.id for part in parts])

    async def _remove(self, task: Task, channel_id: int, message_ids: Sequence[int]) -> None:
        context, place = self._context, self._context.place(channel_id)
        self._eraser.deleted(channel_id, frozenset(message_ids))
        for message_id in message_ids:
            why_not: WhyNot | None = await self._tasks.post(
                task, partial(context.chat.delete, place, message_id)
            )
            shadow = context.guild.settings.shadow
            self._outcomes.publish(MessageRemoved(channel_id, message_id, why_not, shadow))

    def _may_remove(self, mark: ReactionChanged, first: ChatMessage) -> bool:
        """The first part is a Reply to what it answered."""
        member_id, _ = self._context.guild.spoken_to.get(first.id, (None, 0))
        asker_id = first.quoted.author_id if first.quoted else None
        return mark.by_moderator or mark.member_id in (member_id, asker_id)


def _parts_around(marked: ChatMessage, history: Sequence[ChatMessage]) -> list[ChatMessage]:
    """The later parts of a long message follow within seconds, and are no Reply to anything."""
    by_id = {each.id: each for each in (*history, marked) if each.sender is Sender.SELF}
    own = [by_id[id_] for id_ in sorted(by_id)]
    messages = [own[:1]]
    for earlier, later in pairwise(own):
        is_reply = later.quoted is not None or later.quote_changed
        if is_reply or later.time - earlier.time > SECONDS_BETWEEN_PARTS:
            messages.append([])
        messages[-1].append(later)
    return next(parts for parts in messages if marked in parts)
