"""Takes in new and edited messages, has them read, and hands them on to be decided."""

from functools import partial

from actors.guild.danger import Danger
from actors.guild.desk import Desk, Errand
from actors.guild.reactions import Reactions
from actors.guild.readings import OVERTAKEN, Read, Readings
from actors.guild.speaking import Speaking
from actors.inference.jobs import TOO_LATE, Priority
from models.chat.addressing import Addressed, how_addressed
from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Failure, Sender
from models.guild.guild import Mode
from models.moment import MINUTE
from models.reading.danger import settle_danger, unread
from models.recent import Recent
from models.speaking import restraint

STALE_AFTER = 3 * MINUTE  # a RESUME replays what was missed, however long ago
OVERTAKEN_BY = 50
_SKIMMED_PER_LOG_LINE = 1000

_EDITED = Failure("message_edited", "The message was edited.")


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

    def _on_read(self, addressed: Addressed | None, react: bool, speak: bool, read: Read) -> None:
        """Danger is looked for first, even in a message that comes too late for anything else."""
        message = read.message
        if read.withdrawn:
            if react:
                self._reactions.on_message(read)
            return
        # An answer that was decided on meanwhile may have made this a follow-up.
        if react and not addressed and (addressed := self._addressed(message)):
            read = read._replace(reading=settle_danger(read.reading, message.text, addressed=True))
        checked = self._danger.check(read)
        if react:
            self._reactions.on_message(checked)
        conversation = self._conversation(message)
        if addressed or (speak and message.text and conversation is not None):
            why_not = OVERTAKEN if read.failure is OVERTAKEN else None if speak else TOO_LATE
            self._speaking.on_message(read, conversation, addressed, why_not)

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
