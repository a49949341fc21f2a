"""Takes in what happens in the chat, and takes text out again wherever it must not stay."""

from collections.abc import Callable
from functools import partial

from actors.guild.danger import Danger
from actors.guild.desk import Desk, Errand
from actors.guild.reactions import Reactions
from actors.guild.readings import Read, Readings
from actors.guild.speaking import Speaking
from actors.inference.jobs import Priority
from models.chat.addressing import Addressed, how_addressed
from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Failure, Sender
from models.guild.guild import TEXT_KEPT_FOR, Mode
from models.moment import MINUTE
from models.reading.danger import unread
from models.recent import Recent
from models.speaking import restraint

STALE_AFTER = 3 * MINUTE  # a RESUME replays what was missed, however long ago
OVERTAKEN_BY = 50
_SKIMMED_PER_LOG_LINE = 1000

_DELETED = Failure("message_deleted", "The message was deleted.")
_EDITED = Failure("message_edited", "The message was edited.")
_OPTED_OUT = Failure("opted_out", "That member opted out.")
_DISABLED = Failure("channel_not_enabled", "The channel was disabled or deleted.")


class Intake:
    def __init__(
        self,
        desk: Desk,
        readings: Readings,
        danger: Danger,
        reactions: Reactions,
        speaking: Speaking,
    ) -> None:
        self._desk, self._readings, self._danger = desk, readings, danger
        self._reactions, self._speaking = reactions, speaking
        self._seen: Recent[int, None] = Recent(32)
        self._skimmed = 0

    def on_message(self, message: ChatMessage, backlog: int) -> bool:
        """Returns whether it is part of a conversation that the bot might join."""
        desk, guild = self._desk, self._desk.guild
        mode = guild.mode(message.channel_id, message.parent_id)
        if mode is Mode.OFF and not message.mentions_me:
            return False
        if not guild.listens_to(message) or message.id in self._seen:
            return False
        self._seen.put(message.id, None)
        moment = desk.clock.moment()
        fresh, overtaken = moment.now - message.time < STALE_AFTER, self._skim(backlog)
        if mode is not Mode.OFF:
            desk.activity.count("heard", moment.wall)
        if mode is Mode.FULL and restraint.note_person(guild, message.channel_id):
            desk.save()
        conversation = self._conversation(message) if message.text else None
        addressed = self._addressed(message)
        if conversation is not None:
            conversation.hear(message, moment.now)
            if message.sender is Sender.PERSON:
                guild.note_talker(message, moment.now)
        react = mode is not Mode.OFF and fresh and not overtaken
        then = partial(self._on_read, addressed, react, fresh and (react or bool(addressed)))
        if message.text and (react or addressed) and not guild.hold(moment, urgent=True):
            self._readings.read(message, Priority.DIRECT if addressed else Priority.CHATTER, then)
        else:
            then(Read(message, unread(message.text), moment.now))
        return bool(conversation and self._speaking.engine.may_yet_join(conversation, moment.now))

    def on_edit(self, edited: ChatMessage) -> None:
        def outdated(errand: Errand) -> Failure | None:
            old = errand.decision.message
            changed = old is not None and old.id == edited.id and old.text != edited.text
            return _EDITED if changed and not errand.delivering else None

        guild = self._desk.guild
        if conversation := guild.conversations.get(edited.channel_id):
            conversation.edit(edited)
            if conversation.remove(lambda each: each.id == edited.id and not guild.may_keep(each)):
                self._desk.drop_cache(edited.channel_id)
        self._readings.on_edit(edited)
        self._reactions.drop(outdated)
        # The new words may speak of danger, so they are read before the answer starts again.
        for message, addressed in self._speaking.take_back(edited, _EDITED):
            then = partial(self._on_read, addressed, False, True)
            self._readings.read(message, Priority.DIRECT, then)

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

    def _on_read(self, addressed: Addressed | None, react: bool, speak: bool, read: Read) -> None:
        message = read.message
        if read.withdrawn:
            if react:
                self._reactions.on_message(read)
            return
        if react:  # an answer that was decided on meanwhile may have made this a follow-up
            addressed = addressed or self._addressed(message)
        checked = self._danger.check(read)
        if react:
            self._reactions.on_message(checked)
        conversation = self._conversation(message)
        if addressed or (speak and message.text and conversation is not None):
            self._speaking.on_message(read, conversation, addressed, late=not speak)

    def _conversation(self, message: ChatMessage) -> Conversation | None:
        guild = self._desk.guild
        talks = guild.mode(message.channel_id, message.parent_id) is Mode.FULL
        return guild.conversation(message.channel_id, message.parent_id) if talks else None

    def _addressed(self, message: ChatMessage) -> Addressed | None:
        conversation = self._conversation(message)
        if conversation is None:
            return Addressed.MENTION if message.mentions_me else None
        if not message.text:
            return None
        return how_addressed(self._desk.guild, conversation, message, self._desk.clock.now())

    def _skim(self, backlog: int) -> bool:
        """Whether so much has come since this message that acting on it would talk past people."""
        overtaken = backlog >= OVERTAKEN_BY
        self._skimmed += overtaken
        if self._skimmed >= (_SKIMMED_PER_LOG_LINE if overtaken else 1):
            self._desk.log.info("flood.skimmed", count=self._skimmed)
            self._skimmed = 0
        return overtaken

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
