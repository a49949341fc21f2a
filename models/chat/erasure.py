"""The one event that takes people's text out of use, whatever its cause."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from models.chat.messages import ChatMessage, Sender, Source
from models.chat.wording import telling_words
from models.why_not import Refusal


@dataclass(frozen=True, slots=True)
class Erasure:
    why: Refusal
    message_ids: frozenset[int] = frozenset()
    new_text: str | None = None  # of an edited message, which stays in this form only
    author_id: int | None = None  # a member, or a bridge with everyone on it
    channel_ids: frozenset[int] = frozenset()  # and their threads
    before: float = -math.inf  # whatever was written earlier; infinity is everything
    only_in: int | None = None  # the channel of `message_ids`, which spares a search of the others
    context_only: bool = False  # they may still be reacted to and answered, but not shown again
    new_extras: str = ""  # beside `new_text`; a change to these alone covers nothing

    def covers(self, message: ChatMessage | Source) -> bool:
        if message.id in self.message_ids:
            return self.new_text is None or message.text_hash != hash(self.new_text)
        return (
            self.author_id in (message.author_id, message.bridge_id)
            or message.time < self.before
            or self.covers_channel(message.channel_id, message.parent_id)
        )

    def covers_channel(self, channel_id: int, parent_id: int | None) -> bool:
        channels = self.channel_ids
        return self.before == math.inf or channel_id in channels or parent_id in channels

    def apply(self, message: ChatMessage) -> ChatMessage | None:
        """What is left of a message."""
        left = self._left_of(message)
        return self.apply_to_quote(left) if left.shown else None

    def apply_to_quote(self, message: ChatMessage) -> ChatMessage:
        if message.quoted is None or (left := self._left_of(message.quoted)) is message.quoted:
            return message
        return replace(message, quoted=left)

    def _left_of(self, message: ChatMessage) -> ChatMessage:
        # An edit must not bring back the words of a quote that has lost them.
        if self.new_text is not None and message.id in self.message_ids and message.shown:
            return replace(message, text=self.new_text, extras=self.new_extras)
        return message.without_words() if self.covers(message) else message

    def repeated_in(self, messages: Sequence[ChatMessage]) -> set[int]:
        """The bot's own lines that use a word which only the erased messages had brought up."""
        if not any(map(self.covers, messages)):
            return set()
        erased: set[str] = set()
        public = telling_words(f"{self.new_text or ''} {self.new_extras}")
        found = set()
        for message in messages:
            words = telling_words(message.shown)
            if message.sender is Sender.SELF:
                found |= {message.id} if words & erased - public else set()
            elif self.covers(message):
                erased |= words | telling_words(message.author if self.author_id else "")
            else:
                public |= words
        return found
