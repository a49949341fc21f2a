"""Holds a message's reaction back until its picture has been described, in idle time."""

from actors.guild.context import GuildContext
from actors.guild.pictures import SECONDS_TO_LOOK, Pictures
from actors.guild.reactions import Reactions
from actors.guild.readings import ReadMessage, read_text
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from models.chat.messages import ChatMessage
from models.chat.pictures import descriptions, may_gain_picture, text_to_react_by
from models.reading.danger import may_be_danger
from models.reading.reading import Reading
from models.speaking import care
from models.why_not import SERIOUS_TALK, Refusal, WhyNot
from models.work import IdlePicture, ReadRequest

MAX_WAITING = 8  # past this, a message is judged by its text alone
_SECONDS_FOR_A_PREVIEW = 2
_SECONDS_TO_READ = 10
_BAD_NEWS_FROM = 0.4

_OUT_OF_PLACE = Refusal("danger", SERIOUS_TALK)


class PictureReactions:
    __slots__ = ("_context", "_pictures", "_reactions", "_tasks")

    def __init__(
        self, context: GuildContext, tasks: Tasks, pictures: Pictures, reactions: Reactions
    ) -> None:
        self._context, self._tasks = context, tasks
        self._pictures, self._reactions = pictures, reactions

    def on_message(self, read: ReadMessage, is_addressed: bool) -> None:
        """A picture that the bot is asked about is looked at for the answer, and not twice."""
        message, waiting = read.message, self._tasks.of(Work.PICTURE)
        if (
            self._pictures.is_on
            and (message.pictures or may_gain_picture(message))
            and not (is_addressed or read.why_unread or _words_settle_it(read.reading))
            and len(waiting) < MAX_WAITING
            and self._may_react(message)
        ):
            deadline = self._context.clock.now() + SECONDS_TO_LOOK
            task = Task(Work.PICTURE, deadline, message.channel_id, message)
            self._tasks.start(task, self._look_and_react(task, read))
        else:
            self._reactions.on_message(read)

    def _may_react(self, message: ChatMessage) -> bool:
        context, objection = self._context, self._reactions.objection(message)
        settings = context.guild.settings_in(message.channel_id, message.parent_id)
        return (
            settings.reaction_probability > 0
            and (objection is None or objection.reason == "no_text")
            and not self._is_in_danger(message)
            and not context.inactive_reason(channel_id=message.parent_id or message.channel_id)
            and not context.chat.obstacle(context.place(message.channel_id), "react")
        )

    def _is_in_danger(self, message: ChatMessage) -> bool:
        guild, now = self._context.guild, self._context.clock.now()
        return message.id in guild.withheld or care.concern_for(guild, message, now) is not None

    async def _look_and_react(self, task: Task, read: ReadMessage) -> None:
        if not read.message.pictures:
            await self._tasks.pause(task, seconds=_SECONDS_FOR_A_PREVIEW)
        await self._look(task)
        assert task.message is not None
        reading = await self._read(task, task.message) if descriptions(task.message) else None
        message = task.message
        in_danger = self._is_in_danger(message) or (reading and may_be_danger(reading))
        if why_not := task.stopped or (_OUT_OF_PLACE if in_danger else None):
            self._reactions.decline(message, why_not)
        elif reading:
            self._reactions.on_message(read._replace(message=message, reading=reading))
        else:
            self._reactions.on_message(read)  # by its text, if it has any

    async def _look(self, task: Task) -> None:
        """One at a time, so that a guild has one file in memory however many are posted."""
        if not (task.message and task.message.pictures):
            return
        while (first := next(iter(self._tasks.of(Work.PICTURE)))) is not task:
            if await self._tasks.pause(task, until_end_of=first):
                return
        if (message := task.message).pictures and self._may_react(message):
            await self._pictures.look(task, message, message.pictures[0], IdlePicture)

    async def _read(self, task: Task, message: ChatMessage) -> Reading | None:
        task.deadline = self._context.clock.now() + _SECONDS_TO_READ
        request = ReadRequest(text_to_react_by(message))
        reading = await read_text(self._context, self._tasks, task, request, Priority.CHATTER)
        return None if isinstance(reading, WhyNot) else reading


def _words_settle_it(reading: Reading) -> bool:
    """A sweet photo must not outweigh the news that the pet in it has died."""
    is_bad = reading.chance_of("bad", "grave") >= _BAD_NEWS_FROM
    return is_bad or reading.is_scam or may_be_danger(reading)
