"""Settles who wrote a message, and under what name, before the rest of the actor sees it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

from actors.guild import ignoring
from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.intake import Intake
from actors.guild.tasks import StepDone, Tasks, Work
from actors.ports import NO_ANSWER
from models.chat.consent import Purpose, against_use, with_allowed_extras, with_allowed_quote
from models.chat.messages import ChatMessage, Sender
from models.chat.proxies import REPOSTED_WITHIN, Original, Proxies
from models.guild.modes import Mode
from models.speaking.spending import give_back_reply

_MAX_HELD = 50


@dataclass(slots=True)
class _Held:
    """A webhook's message that waits to see whether the member's like it is deleted."""

    repost: ChatMessage
    original: Original
    until: float


class Arrivals:
    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        eraser: Eraser,
        intake: Intake,
        keep_note_again: Callable[[ChatMessage], None],
    ) -> None:
        self._context, self._guild, self._tasks = context, context.guild, tasks
        self._eraser, self._intake, self._keep_note_again = eraser, intake, keep_note_again
        self.proxies = Proxies(context.guild)
        self._held: dict[int, _Held] = {}

    @property
    def next_due(self) -> float:
        waiting = (held.until for held in self._held.values() if not held.original.deleted)
        return min(waiting, default=math.inf)

    def on_message(self, message: ChatMessage, backlog: int) -> None:
        context, now = self._context, self._context.clock.now()
        mode = self._guild.mode(message.channel_id, message.parent_id)
        if mode is Mode.SILENT:
            self._intake.on_message(message.without_words(), backlog)
            return
        if message.sender is Sender.PERSON and (mode.listens or message.mentions_me):
            if ignoring.note_roles(context, self._eraser, message.author_id, message.role_ids):
                context.save()
            self.proxies.note_original(message, now)
        elif message.sender is Sender.WEBHOOK and (original := self.proxies.original_of(message)):
            original.matched = True
            if self.proxies.is_unread(original):
                self.proxies.note_repost(message, original, now)
                message = message.without_words()
            if len(self._held) < _MAX_HELD:
                self._held[message.id] = _Held(message, original, now + REPOSTED_WITHIN)
                return
        self._pass_on(self.proxies.attributed(message), backlog)

    def on_edit(self, edited: ChatMessage) -> None:
        if held := self._held.get(edited.id):
            if held.repost.shown:
                held.repost = edited
        else:
            self._intake.on_edit(with_allowed_extras(self._guild, self.proxies.attributed(edited)))

    def on_deletion(self, channel_id: int, message_ids: frozenset[int]) -> None:
        for message_id in message_ids:
            self._held.pop(message_id, None)
            if original := self.proxies.originals.get(message_id):
                original.deleted, original.cut_short = True, self._is_being_answered(original)
        self._eraser.deleted(channel_id, message_ids)

    def on_step_done(self, done: StepDone) -> None:
        """Fetched messages arrive this way, and so does word that an answer was posted."""
        task, result = done.step.task, done.result
        match result:
            case ChatMessage():
                result = self._fetched(result)
            case (ChatMessage(), *_):
                result = tuple(map(self._fetched, cast(tuple[ChatMessage, ...], result)))
        sent = done.step.posts and (isinstance(result, int) or result is NO_ANSWER)
        if sent and task.message and (original := self.proxies.originals.get(task.message.id)):
            original.answered = True
        self._tasks.on_step_done(StepDone(done.step, result))

    def drop_held(self) -> None:
        self._held.clear()

    def release_held(self, backlog: int) -> None:
        now = self._context.clock.now()
        for message_id, held in list(self._held.items()):
            original = held.original
            if self._is_being_answered(original) if original.deleted else now < held.until:
                continue
            del self._held[message_id]
            confirmed = original.deleted and not original.reposted
            if confirmed or self.proxies.is_unread(original):
                self.proxies.note_repost(held.repost, original, now)
            message = self.proxies.attributed(held.repost)
            if not confirmed:
                self._pass_on(message, backlog)
            elif not original.answered:
                if original.cut_short:
                    give_back_reply(self._guild, original.message.author_id, original.arrived)
                self._pass_on(self._addressed_like(original.message, message), backlog)
            elif original.message.id in self._guild.withheld:
                self._guild.withheld.put(message.id, None)
            elif original.message.id in self._guild.erased_lines:  # it was about a note
                self._keep_note_again(message)
            else:
                self._keep_as_context(self._prepared(message))
            self._tasks.run_resumable()

    def _is_being_answered(self, original: Original) -> bool:
        """An answer that has left cannot be called back, and only its result tells if it came."""
        tasks = self._tasks.of(Work.MESSAGE)
        return any(task.message and task.message.id == original.message.id for task in tasks)

    def _addressed_like(self, original: ChatMessage, repost: ChatMessage) -> ChatMessage:
        """A webhook cannot send a Reply."""
        quoted = original.quoted
        if quoted:
            quoted = next((m for m in self._kept_near(repost) if m.id == quoted.id), quoted)
            quoted = self.proxies.attributed(replace(quoted, quoted=None, thread_title=""))
        return replace(repost, quoted=quoted, mentions_me=original.mentions_me)

    def _pass_on(self, message: ChatMessage, backlog: int) -> None:
        message = self._prepared(message)
        self._intake.on_message(message, backlog)
        if not message.text:  # there is nothing to read or decide, but others may ask about it
            self._keep_as_context(message)

    def _prepared(self, message: ChatMessage) -> ChatMessage:
        if message.quoted:
            names = self._names_near(message) | message.names
            message = replace(message, quoted=message.quoted.renamed(names))
        conversation = self._guild.conversations.get(message.channel_id)
        if message.thread_title and conversation and conversation.shows_title(message.thread_title):
            message = replace(message, thread_title="")
        return with_allowed_extras(self._guild, message)

    def _keep_as_context(self, message: ChatMessage) -> None:
        if not against_use(self._guild, message, Purpose.CONTEXT):
            self._guild.conversation_of(message).keep(with_allowed_quote(self._guild, message))

    def _fetched(self, message: ChatMessage) -> ChatMessage:
        """Discord leaves nicknames out of what is fetched."""
        message = replace(self.proxies.attributed(message), thread_title="")
        # A fetch may overtake the event that tells of a repost.
        if message.sender is Sender.WEBHOOK and self.proxies.original_of(message):
            return message.without_words()
        return message.renamed(self._names_near(message))

    def _names_near(self, message: ChatMessage) -> dict[int, str]:
        names: dict[int, str] = {}
        for kept in self._kept_near(message):
            names |= kept.names
        ids = message.names.keys() | (message.quoted.names if message.quoted else ())
        members = self._guild.members
        return names | {id_: members[id_].name for id_ in ids if id_ in members}

    def _kept_near(self, message: ChatMessage) -> list[ChatMessage]:
        conversation = self._guild.conversations.get(message.channel_id)
        return conversation.messages if conversation else []
