"""Scheduled and manual reactions: finding an earlier message to react to."""

from collections.abc import Sequence
from functools import partial

from actors.guild.context import GuildContext
from actors.guild.outcomes import Outcomes
from actors.guild.reactions import LOST_ROLL, Reactions
from actors.guild.readings import Readings, ReadMessage
from actors.guild.tasks import Task, Tasks, Work
from actors.inference.jobs import Priority
from actors.requests import React, Respond
from models.chat.consent import NOT_ENABLED
from models.chat.messages import ChatMessage
from models.emoji.chance import appeal, draw_weight
from models.emoji.policy import unreacted_and_young
from models.guild.modes import Mode
from models.moment import HOUR, duration
from models.speaking.decision import Action, Decision, Trigger
from models.why_not import Refusal, WhyNot

SECONDS_TO_SEARCH = 75
MAX_CHANNELS_TRIED = 5
# Of the messages to choose from. The others count if they were read as they came.
MAX_NEWLY_READ = 8

_NO_CHANNELS = Refusal(
    "no_channels", "The bot is not set to react in any channel. Choose one with /guildmate channel."
)
_SCHEDULED = Decision(
    Trigger.TIMER,
    Action.REACT,
    "scheduled",
    "Every so often, the bot looks back for a recent message that deserves a reaction.",
)
_MANUAL = Decision(
    Trigger.MANUAL, Action.REACT, "manual", "An admin asked the bot to react to a recent message."
)
_NAMED = _MANUAL._replace(detail="An admin pointed the bot at that message.")


class ReactionSearch:
    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        outcomes: Outcomes,
        readings: Readings,
        reactions: Reactions,
    ) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes
        self._readings, self._reactions = readings, reactions

    def on_timer(self) -> None:
        context = self._context
        if any(task.decision is _SCHEDULED for task in self._tasks.of(Work.SEARCH)):
            return
        channels, chance = (
            self._channels(scheduled=True),
            context.guild.settings.scheduled_reaction_probability,
        )
        if context.inactive_reason() or context.rng.random() < chance:
            self._start(_SCHEDULED, React(), channels, None)
        else:
            self._outcomes.decline(_SCHEDULED, LOST_ROLL, None)

    def on_request(self, request: React, respond: Respond) -> None:
        context, channel_id = self._context, request.channel_id
        if channel_id and context.guild.mode(channel_id, request.parent_id).reacts:
            self._start(_NAMED if request.message_id else _MANUAL, request, [channel_id], respond)
        elif channel_id and request.message_id:
            self._outcomes.decline(_NAMED, context.inactive_reason() or NOT_ENABLED, respond)
        else:
            self._start(_MANUAL, React(), self._channels(), respond)

    def _channels(self, scheduled: bool = False) -> list[int]:
        """In the order to try them: at random, but first those where it has heard talk."""
        guild = self._context.guild
        heard = {
            id_
            for id_, each in guild.conversations.items()
            if each.pace and guild.mode(id_, each.parent_id).reacts
        }
        channels = [
            id_
            for id_ in sorted({*guild.plain_channels(Mode.FULL, Mode.REACT_ONLY), *heard})
            if not self._context.inactive_reason(channel_id=id_)
            and not (scheduled and self._has_lower_rate(id_))
        ]
        self._context.rng.shuffle(channels)
        return sorted(channels, key=heard.__contains__)[::-1][:MAX_CHANNELS_TRIED]

    def _has_lower_rate(self, channel_id: int) -> bool:
        """Scheduled reactions would undo what an admin has asked for in that channel."""
        guild = self._context.guild
        own = guild.settings.channel_settings.get(guild.parent_of(channel_id) or channel_id)
        rate = own.reaction_probability if own else None
        return rate is not None and (rate == 0 or rate < guild.settings.reaction_probability)

    def _start(
        self, decision: Decision, request: React, channels: list[int], respond: Respond | None
    ) -> None:
        context = self._context
        inactive = context.inactive_reason(channel_id=request.parent_id or request.channel_id)
        reacts = any(mode.reacts for mode in context.guild.modes.values())
        if why_not := inactive or (None if reacts else _NO_CHANNELS):
            self._outcomes.decline(decision, why_not, respond)
            return
        task = Task(Work.SEARCH, context.clock.now() + SECONDS_TO_SEARCH, decision=decision)
        self._tasks.start(task, self._search(task, decision, request, channels, respond))

    async def _search(
        self,
        task: Task,
        decision: Decision,
        request: React,
        channels: list[int],
        respond: Respond | None,
    ) -> None:
        obstacle = None
        for channel_id in channels:
            task.channel_id = channel_id
            messages = await self._candidates(task, channel_id, request.message_id)
            if isinstance(messages, WhyNot):
                obstacle = messages
                continue
            obstacle = await self._read(task, messages, bool(respond)) or obstacle
            if not task.stopped and self._react_to_one(decision, messages, respond):
                return
        self._outcomes.decline(decision, task.stopped or obstacle or self._nothing(), respond)

    async def _candidates(
        self, task: Task, channel_id: int, message_id: int | None
    ) -> list[ChatMessage] | WhyNot:
        context, place = self._context, self._context.place(channel_id)
        if obstacle := context.chat.obstacle(place, "react"):
            return obstacle
        if message_id is not None:  # an admin chose it, so its age doesn't matter
            named: ChatMessage | WhyNot = await self._tasks.fetch(
                task, partial(context.chat.fetch, place, message_id)
            )
            if isinstance(named, WhyNot):
                return named
            return self._reactions.objection(named) or [named]
        limit = context.guild.settings.reaction_history_messages
        history: tuple[ChatMessage, ...] | WhyNot = await self._tasks.fetch(
            task, partial(context.chat.history, place, limit)
        )
        if isinstance(history, WhyNot):
            return history
        young = unreacted_and_young(context.guild, history, context.clock.now())
        return [each for each in young if not self._reactions.objection(each)]

    async def _read(self, task: Task, messages: list[ChatMessage], asked: bool) -> WhyNot | None:
        """Has a few of those read that it has no reading of. Returns why any could not be."""
        unread = [message for message in messages if self._readings.known(message) is None]
        # Not `rng`: how many are drawn depends on the model, which must not shift later decisions.
        drawn = self._context.variety.sample(unread, min(len(unread), MAX_NEWLY_READ))
        obstacles: list[WhyNot | None] = []

        async def read(reading: Task) -> None:
            priority = Priority.COMMAND if asked else Priority.CHATTER
            obstacles.append((await self._readings.read(reading, priority)).why_unread)

        readings = [self._readings.new_task(message, Work.SEARCH) for message in drawn]
        for reading in readings:
            self._tasks.start(reading, read(reading))
        for reading in readings:
            obstacles.append(await self._tasks.pause(task, until_end_of=reading))
        return next(filter(None, obstacles), None)

    def _react_to_one(
        self, decision: Decision, messages: Sequence[ChatMessage], respond: Respond | None
    ) -> bool:
        reactions, now = self._reactions, self._context.clock.now()
        options = [  # what was erased in the meantime is no longer known
            (ReadMessage(message, reading, now), reactions.rank(reading))
            for message in messages
            if (reading := self._readings.known(message)) and not reactions.objection(message)
        ]
        weights = [
            decision is _NAMED or draw_weight(appeal(read.reading, ranking))
            for read, ranking in options
        ]
        if not any(weights):
            return False
        ((read, ranking),) = self._context.variety.choices(options, weights)
        decision = decision._replace(channel_id=read.message.channel_id, message=read.message)
        reactions.react(decision, read, ranking, respond)
        return True

    def _nothing(self) -> Refusal:
        settings = self._context.guild.settings
        return Refusal(
            "no_candidates",
            "The bot found nothing to react to. In channels that are not paused, it looks among "
            f"the newest {settings.reaction_history_messages} messages for one that a person wrote "
            f"in the last {duration(settings.reaction_max_age_hours * HOUR)} and that it has not "
            "reacted to.",
        )
