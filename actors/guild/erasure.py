"""Takes text out again wherever it must not stay, and stops the work that uses it."""

from collections.abc import Callable

from actors.guild.desk import Desk, Errand
from actors.guild.reactions import Reactions
from actors.guild.readings import Readings
from actors.guild.speaking import Speaking
from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Failure
from models.guild.guild import TEXT_KEPT_FOR

_DELETED = Failure("message_deleted", "The message was deleted.")
_OPTED_OUT = Failure("opted_out", "That member opted out.")
_DISABLED = Failure("channel_not_enabled", "The channel was disabled or deleted.")


class Erasure:
    def __init__(
        self, desk: Desk, readings: Readings, reactions: Reactions, speaking: Speaking
    ) -> None:
        self._desk, self._readings = desk, readings
        self._reactions, self._speaking = reactions, speaking

    def on_delete(self, channel_id: int, message_ids: frozenset[int]) -> None:
        for message_id in message_ids:
            self._desk.guild.deleted.put(message_id, None)
        conversation = self._desk.guild.conversations.get(channel_id)
        self._remove(
            [conversation] if conversation else [], lambda m: m.id in message_ids, _DELETED
        )

    def forget_member(self, member_id: int) -> None:
        guild = self._desk.guild
        guild.members.pop(member_id, None)
        guild.concerns.pop((member_id, ""), None)
        everywhere = list(guild.conversations.values())
        self._remove(everywhere, lambda message: message.author_id == member_id, _OPTED_OUT)
        self.drop_work(lambda errand: errand.decision.member_id == member_id, _OPTED_OUT)

    def forget_text(self) -> None:
        self._readings.remove(lambda message: True, None)
        for conversation in self._desk.guild.conversations.values():
            self._clear(conversation)

    def forget_old_text(self, now: float) -> None:
        desk, conversations = self._desk, self._desk.guild.conversations
        self._readings.remove(lambda message: now - message.time > TEXT_KEPT_FOR, None)
        for conversation in conversations.values():
            if conversation.remove(lambda message: now - message.time > TEXT_KEPT_FOR):
                desk.drop_cache(conversation.channel_id)
        for pushed_out in desk.cached.keys() - conversations.keys():
            if not self._speaking.replies.busy_in(pushed_out):
                desk.drop_cache(pushed_out)

    def leave_channels(self, gone: Callable[[int, int | None], bool]) -> None:
        """`gone` is given a channel's id and its parent's."""
        conversations = self._desk.guild.conversations
        for conversation in list(conversations.values()):
            if gone(conversation.channel_id, conversation.parent_id):
                self._clear(conversations.pop(conversation.channel_id))

        def affected(errand: Errand) -> bool:
            target = errand.decision.message
            return gone(errand.place.channel_id, target.parent_id if target else None)

        def left(message: ChatMessage) -> bool:
            return gone(message.channel_id, message.parent_id)

        self._readings.remove(left, _DISABLED)
        self._speaking.drop_waiting(left)
        self.drop_work(affected, _DISABLED)

    def stop_reading(self, why: Failure) -> None:
        self._readings.remove(lambda message: True, why)

    def drop_all_work(self, why: Failure) -> None:
        self._speaking.drop_waiting(lambda message: True)
        self.drop_work(lambda errand: True, why)

    def drop_work(self, unwanted: Callable[[Errand], bool], why: Failure) -> None:
        """What has already left for the chat cannot be called back, and is seen through."""

        def verdict(errand: Errand) -> Failure | None:
            return why if not errand.delivering and unwanted(errand) else None

        self._reactions.drop(verdict)
        self._speaking.replies.drop(verdict)

    def _remove(
        self, places: list[Conversation], unwanted: Callable[[ChatMessage], bool], why: Failure
    ) -> None:
        for conversation in places:
            if conversation.remove(unwanted):
                self._desk.drop_cache(conversation.channel_id)
        self._readings.remove(unwanted, why)
        self._speaking.drop_waiting(unwanted)
        self.drop_work(
            lambda e: e.decision.message is not None and unwanted(e.decision.message), why
        )
        self._speaking.replies.on_removal(unwanted)

    def _clear(self, conversation: Conversation) -> None:
        conversation.clear()
        self._desk.drop_cache(conversation.channel_id)
