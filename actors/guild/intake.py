"""Takes in new and edited messages, has them read, and hands them on to be decided."""

from dataclasses import replace

from actors.callbacks import TOO_LATE
from actors.guild.context import GuildContext
from actors.guild.danger import Danger
from actors.guild.erasure import Eraser
from actors.guild.outcomes import Outcomes
from actors.guild.picture_reactions import PictureReactions
from actors.guild.pictures import Pictures
from actors.guild.reactions import Reactions
from actors.guild.readings import Readings, ReadMessage
from actors.guild.speaker_order import OVERTAKEN, SpeakerOrder
from actors.guild.speaking import Speaking
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from actors.outcomes import FloodSkimmed
from models.chat.addressing import Addressed, how_addressed
from models.chat.consent import (
    SILENT,
    Purpose,
    against_member,
    against_use,
    roles_of_author,
    with_allowed_quote,
)
from models.chat.messages import ChatMessage, Sender
from models.chat.names import is_named
from models.guild.modes import Mode
from models.moment import MINUTE
from models.reading.danger import has_danger_phrase, settle_danger, unread
from models.recent import Recent
from models.speaking import care, spending
from models.why_not import Refusal, WhyNot

STALE_AFTER = 3 * MINUTE  # a RESUME replays what was missed, however long ago
OVERTAKEN_BY = 50
MAX_RESTARTS_AFTER_EDITS = 2
_SKIMMED_PER_LOG_LINE = 1000

_KEEPS_CHANGING = Refusal("message_edited", "The message kept being edited, so the bot gave up.")
_ONLY_REACTS = Refusal(
    "react_only",
    "Someone said the bot's name, but in this channel it only reacts, and answers an @mention.",
)


class Intake:
    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        outcomes: Outcomes,
        readings: Readings,
        eraser: Eraser,
        reactions: Reactions,
        speaking: Speaking,
        pictures: Pictures,
    ) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes
        self._readings, self._eraser = readings, eraser
        self._reactions, self._speaking = reactions, speaking
        self._pictures = pictures
        self._picture_reactions = PictureReactions(context, tasks, pictures, reactions)
        self._danger = Danger(context, tasks, outcomes, eraser)
        self._order = SpeakerOrder(tasks)
        self._restarts: Recent[int, int] = Recent(32)  # for each of the newest messages
        self._skimmed = 0

    def on_message(self, message: ChatMessage, backlog: int) -> None:
        context, guild, moment = self._context, self._context.guild, self._context.clock.moment()
        if message.id in self._restarts:
            return
        if against_use(guild, message, Purpose.NOTICE):
            self._explain_silence(message)
            return
        self._restarts.put(message.id, 0)
        care.note_quoted_danger(guild, message)
        message = with_allowed_quote(guild, message)
        mode = guild.mode(message.channel_id, message.parent_id)
        fresh, overtaken = moment.now - message.time < STALE_AFTER, self._skim(backlog)
        if mode.listens:
            self._outcomes.activity.count("heard", moment.wall)
        addressed = self._how_addressed(message, moment.now)
        if addressed:
            self._outcomes.stats.on_addressed(message)
        if mode.talks:
            self._remember(message, moment.now)
        elif mode.listens and not addressed and is_named(guild, message):
            self._outcomes.leave_unread(message, _ONLY_REACTS)
        timely = mode.listens and fresh and not overtaken
        react, speak = timely and mode.reacts, timely or (fresh and bool(addressed))
        paused = context.inactive_reason(True, message.parent_id or message.channel_id)
        if message.text and (timely or addressed) and not paused:
            self._start_reading(message, addressed, react, speak)
        else:
            read = ReadMessage(message, unread(message.text), moment.now)
            self._decide(read, addressed, react, speak, TOO_LATE)

    def on_edit(self, edited: ChatMessage) -> None:
        """What was under way for the old words starts again with the new ones."""
        edited = self._pictures.on_edit(edited)
        outdated = [
            task
            for task in self._tasks.all()
            if task.message
            and task.message.id == edited.id
            and task.message.text != edited.text
            and (task.addressed or task.work is Work.READING)
            and not task.is_posting
        ]
        self._eraser.edited(edited)
        if not (outdated and edited.text and (old := outdated[0].message)):
            return
        message, addressed = replace(old, text=edited.text), outdated[0].addressed
        restarts = self._restarts.get(edited.id, 0) + 1
        self._restarts.put(edited.id, restarts)
        if restarts <= MAX_RESTARTS_AFTER_EDITS:
            react = not self._reactions.objection(message) and outdated[0].work is Work.READING
            self._start_reading(message, addressed, react, True)
        else:
            read = ReadMessage(message, unread(message.text), self._context.clock.now())
            self._decide(read, addressed, False, False, _KEEPS_CHANGING)

    def _explain_silence(self, message: ChatMessage) -> None:
        """For a member who called the bot in vain. Their words are not looked at."""
        guild = self._context.guild
        mode = guild.mode(message.channel_id, message.parent_id)
        replies = mode.talks and message.quoted and message.quoted.sender is Sender.SELF
        if message.sender is not Sender.PERSON or not (message.mentions_me or replies):
            return
        unwanted = against_member(guild, message.author_id, roles_of_author(guild, message))
        if why := SILENT if mode is Mode.SILENT else unwanted:
            self._restarts.put(message.id, 0)
            self._outcomes.leave_unread(message, why)

    def _how_addressed(self, message: ChatMessage, now: float) -> Addressed | None:
        addressed = how_addressed(self._context.guild, message, now)
        if not addressed and message.text and self._speaking.thoughts.earlier_pieces(message):
            return Addressed.FOLLOW_UP
        return addressed

    def _remember(self, message: ChatMessage, now: float) -> None:
        guild = self._context.guild
        if spending.note_person(guild, message.channel_id):
            self._context.save()
        if not message.text:
            return
        conversation = guild.conversation_of(message)
        conversation.hear(message, now)
        if not against_use(guild, message, Purpose.CONTEXT):
            conversation.keep(message)
        if message.sender is Sender.PERSON:
            guild.note_talker(message, now)

    def _start_reading(
        self, message: ChatMessage, addressed: Addressed | None, react: bool, speak: bool
    ) -> None:
        task = self._readings.new_task(message, Work.READING)
        task.addressed = addressed
        self._tasks.start(task, self._read_and_decide(task, message, react, speak))

    async def _read_and_decide(
        self, task: Task, message: ChatMessage, react: bool, speak: bool
    ) -> None:
        with self._order.in_line(message.speaker, task):
            priority = Priority.DIRECT if task.addressed else Priority.CHATTER
            read = await self._readings.read(task, priority)
            if task.addressed or not read.why_unread:
                await self._order.wait_for_earlier(message.speaker, task)
        read = read._replace(message=task.message or message)  # its quote may have been erased
        if task.stopped is None:
            overtaken = read.why_unread is OVERTAKEN and bool(task.addressed)
            why_not = OVERTAKEN if overtaken else TOO_LATE
            self._decide(read, task.addressed, react, speak and not overtaken, why_not)
        elif react:
            self._reactions.decline(read.message, task.stopped)

    def _decide(
        self,
        read: ReadMessage,
        addressed: Addressed | None,
        react: bool,
        speak: bool,
        why_not_speak: WhyNot,
    ) -> None:
        """Danger is looked for first, even in a message that comes too late for anything else."""
        guild, message, now = self._context.guild, read.message, self._context.clock.now()
        # An answer that was decided on meanwhile may have made this a follow-up.
        if speak and not addressed and (addressed := self._how_addressed(message, now)):
            read = read._replace(reading=settle_danger(read.reading, message.text, addressed=True))
        passes_on_danger = (
            addressed and message.extras and message.id in guild.withheld
        )  # a forward
        if passes_on_danger or self._completes_danger_phrase(message):
            read = read._replace(reading=replace(read.reading, danger=1))
        checked = self._danger.check(read)
        if react:
            self._picture_reactions.on_message(checked, bool(addressed))
        talks = guild.mode(message.channel_id, message.parent_id).talks
        if addressed or (speak and message.text and talks):
            self._speaking.on_message(read, addressed, None if speak else why_not_speak)

    def _completes_danger_phrase(self, message: ChatMessage) -> bool:
        """A phrase that is split over pieces has been in front of no model."""
        if not (piece_ids := self._speaking.thoughts.earlier_pieces(message)):
            return False
        lines = self._context.guild.conversation_of(message).messages
        pieces = [*(each.text for each in lines if each.id in piece_ids), message.text]
        return has_danger_phrase(" ".join(pieces)) and not any(map(has_danger_phrase, pieces))

    def _skim(self, backlog: int) -> bool:
        """Whether so much has come since this message that acting on it would talk past people."""
        overtaken = backlog >= OVERTAKEN_BY
        self._skimmed += overtaken
        if self._skimmed >= (_SKIMMED_PER_LOG_LINE if overtaken else 1):
            self._outcomes.publish(FloodSkimmed(self._skimmed))
            self._skimmed = 0
        return overtaken
