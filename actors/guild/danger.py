"""What a guild's actor does at once when a message may speak of suicide or self-harm."""

import math
from dataclasses import replace
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.erasure import Eraser
from actors.guild.outcomes import Outcomes
from actors.guild.readings import ReadMessage
from actors.guild.tasks import Task, Tasks, Work
from actors.outcomes import Alerted
from models.chat.messages import ChatMessage, Source
from models.reading.danger import is_danger
from models.speaking import care
from models.why_not import SERIOUS_TALK, Failure, Refusal, WhyNot

_OUT_OF_PLACE = Refusal("danger", SERIOUS_TALK)
_NO_ALERT_CHANNEL = Failure(
    "unknown_channel",
    "The channel chosen for alerts (danger_alert_channel) is not a text channel of this server.",
)


class Danger:
    def __init__(
        self, context: GuildContext, tasks: Tasks, outcomes: Outcomes, eraser: Eraser
    ) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes
        self._eraser = eraser

    def check(self, read: ReadMessage) -> ReadMessage:
        """Returns the reading to react by: a member's next lines count as danger too."""
        guild, message, now = self._context.guild, read.message, self._context.clock.now()
        if is_danger(read.reading):
            concern = care.note_danger(guild, message, now)
            self._stop_work_near(message)
            paused = self._context.inactive_reason(True, message.channel_id)
            channel_id = guild.settings.danger_alert_channel
            if channel_id and not paused and care.take_alert(concern, now):
                task = Task(Work.ALERT, math.inf)
                self._tasks.start(task, self._alert(task, message.source, channel_id))
        elif care.concern_for(guild, message, now) is None:
            return read
        self._eraser.withhold(message)
        return read._replace(reading=replace(read.reading, danger=1))

    def _stop_work_near(self, message: ChatMessage) -> None:
        for task in (*self._tasks.of(Work.REACTION), *self._tasks.of(Work.MESSAGE)):
            assert task.decision is not None
            to_them = task.message is not None and task.message.speaker == message.speaker
            small_talk = task.decision.unprompted and task.channel_id == message.channel_id
            if (to_them or small_talk) and not task.decision.fixed_text:
                self._tasks.stop(task, _OUT_OF_PLACE)

    async def _alert(self, task: Task, about: Source, channel_id: int) -> None:
        context, place = self._context, self._context.place(channel_id)
        link = context.chat.link(context.place(about.channel_id), about.id)
        # [defaults] may name a channel of another server, which must learn nothing of this one.
        known = channel_id in context.guild.info.channels
        obstacle = context.chat.obstacle(place, "send") if known else _NO_ALERT_CHANNEL
        send = partial(context.chat.send, place, link, None)
        sent: int | WhyNot | None = obstacle or await self._tasks.post(task, send)
        why_not, shadow = sent if isinstance(sent, WhyNot) else None, context.guild.settings.shadow
        self._outcomes.publish(Alerted(about.channel_id, about.id, why_not, shadow))
