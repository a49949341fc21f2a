"""Carries an erasure to everything in a guild's actor that holds or uses people's text."""

import math
from collections.abc import Iterable
from dataclasses import replace

from actors.guild.context import GuildContext
from actors.guild.note_erasure import NoteEraser
from actors.guild.readings import Readings
from actors.guild.tasks import Tasks
from models.chat import consent
from models.chat.conversation import Conversation
from models.chat.erasure import Erasure
from models.chat.messages import ChatMessage
from models.guild.guild import TEXT_KEPT_FOR
from models.memory.notes import WhichNotes
from models.why_not import Refusal

_OPTED_OUT = Refusal("opted_out", "That member opted out, or an admin told the bot to ignore them.")
_CLOSED = Refusal("channel_not_enabled", "The channel was disabled, hidden or deleted.")
_HIDDEN = Refusal("forgotten", "That message is no longer shown to the model.")
_EXPIRED = Refusal("too_late", "The message is more than a day old.")


class Eraser:
    def __init__(self, context: GuildContext, tasks: Tasks, readings: Readings) -> None:
        self._context, self._tasks, self._readings = context, tasks, readings
        self._guild = context.guild
        self.notes = NoteEraser(context, tasks, self._erase_answers_to)

    def deleted(self, channel_id: int, message_ids: frozenset[int]) -> None:
        for message_id in message_ids:
            self._guild.note_revision(message_id, None, self._context.clock.now())
        self.notes.erase(WhichNotes(message_ids=message_ids))
        self._erase_with_answers(self._of_messages(consent.DELETED, channel_id, message_ids))

    def edited(self, message: ChatMessage) -> None:
        """A link preview arrives as an edit too. It only adds, so it stops nothing."""
        self._guild.note_revision(message.id, message.text, self._context.clock.now())
        self.notes.on_edit(message)
        whole = self._of_messages(consent.EDITED, message.channel_id, frozenset([message.id]))
        lost_extras = any(
            copy.id == message.id and not message.extras.startswith(copy.extras)
            for copy in self._copies(whole)
        )
        for task in self._tasks.all():
            if task.message and task.message.id == message.id:
                task.message = replace(task.message, extras=message.extras)
        self._erase_with_answers(replace(whole, new_text=message.text, new_extras=message.extras))
        if lost_extras:
            self._tasks.erase(replace(whole, context_only=True))
            self._context.caches.erase(whole)
        if consent.against_use(self._guild, message, consent.Purpose.CONTEXT) is consent.WITHHELD:
            self.withhold(message)

    def picture_removed(self, message: ChatMessage) -> None:
        """Its description goes, with the bot's lines that answered or repeated it."""
        whole = self._of_messages(consent.EDITED, message.channel_id, frozenset([message.id]))
        self._erase_with_answers(replace(whole, context_only=True))

    def opted_out(self, member_id: int) -> None:
        self.notes.erase(WhichNotes(member_id))
        self.ignored(member_id)

    def ignored(self, member_id: int) -> None:
        """Their notes stay, since an admin may change their mind."""
        self._guild.forget_member(member_id)
        self._erase_with_answers(Erasure(_OPTED_OUT, author_id=member_id))

    def all_notes(self) -> None:
        self.notes.erase(WhichNotes())

    def stored_text(self) -> None:
        """Lore was removed, or memory was switched off, and a prompt may hold either."""
        self._tasks.erase_recalled()
        self._context.caches.keep_only(())

    def hide(self, message_ids: Iterable[int]) -> None:
        """They are shown beside no other message again."""
        ids = frozenset(message_ids)
        for message_id in ids:
            self._guild.answered_by_line.pop(message_id, None)
            self._guild.erased_lines.put(message_id, None)
        if ids:
            self._erase(Erasure(_HIDDEN, ids, context_only=True))

    def withhold(self, message: ChatMessage) -> None:
        self._guild.withheld.put(message.id, None)
        ids, channel_id = frozenset([message.id]), message.channel_id
        self._erase(Erasure(consent.WITHHELD, ids, only_in=channel_id, context_only=True))

    def channels_closed(self, channel_ids: Iterable[int], deleted: bool = False) -> None:
        erasure = Erasure(_CLOSED, channel_ids=frozenset(channel_ids))
        if deleted:
            self.notes.erase(WhichNotes(channel_ids=erasure.channel_ids))
        self.notes.lost_touch()
        self._erase(erasure)
        self._guild.conversations.remove_where(
            lambda each: erasure.covers_channel(each.channel_id, each.parent_id)
        )

    def everything(self, why: Refusal) -> None:
        self.notes.lost_touch()
        self._erase(Erasure(why, before=math.inf))

    def expired(self) -> None:
        erasure = Erasure(_EXPIRED, before=self._context.clock.now() - TEXT_KEPT_FOR)
        self._erase_what_is_kept(erasure)  # an admin may point a task at an old message
        self._context.caches.keep_only(self._guild.conversations)
        self.notes.forget_uses_before(erasure.before)

    def _of_messages(self, why: Refusal, channel_id: int, ids: frozenset[int]) -> Erasure:
        # A message that a thread was started from is shown in that thread too, and has its id.
        starts_thread = any(id_ in self._guild.conversations for id_ in ids)
        return Erasure(why, ids, only_in=None if starts_thread else channel_id)

    def _copies(self, erasure: Erasure) -> list[ChatMessage]:
        kept = [message for each in self._conversations(erasure) for message in each.messages]
        return kept + [message for task in self._tasks.all() for message in task.uses]

    def _erase_with_answers(self, erasure: Erasure) -> None:
        """The bot's own lines go too, where they answered the erased text or repeated it."""
        guild = self._guild
        lines = {id_ for id_, source in guild.answered_by_line.items() if erasure.covers(source)}
        for conversation in self._conversations(erasure):
            lines |= erasure.repeated_in(conversation.messages)
        self._erase(erasure)
        self.hide(lines)

    def _erase_answers_to(self, message_ids: set[int]) -> None:
        answered = self._guild.answered_by_line.items()
        self.hide(line_id for line_id, source in answered if source.id in message_ids)

    def _erase(self, erasure: Erasure) -> None:
        self._tasks.erase(erasure)
        self._erase_what_is_kept(erasure)

    def _erase_what_is_kept(self, erasure: Erasure) -> None:
        for conversation in self._conversations(erasure):
            conversation.erase(erasure)
        self._readings.erase(erasure)
        self._context.caches.erase(erasure)

    def _conversations(self, erasure: Erasure) -> list[Conversation]:
        conversations = self._guild.conversations
        if erasure.only_in is None:
            return list(conversations.values())
        return [conversations[erasure.only_in]] if erasure.only_in in conversations else []
