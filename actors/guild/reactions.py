"""A reaction, from the decision to the emoji on the message."""

from functools import partial

from actors.guild.context import GuildContext
from actors.guild.custom_emoji import CustomEmoji
from actors.guild.outcomes import Attempt, Outcomes
from actors.guild.readings import ReadMessage
from actors.guild.tasks import Task, Tasks, Work
from actors.outcomes import EmojiRefused
from actors.requests import Respond
from models.chat.messages import ChatMessage
from models.emoji.chance import ReactionShare, appeal
from models.emoji.choice import FALLBACK
from models.emoji.policy import against_content, against_reaction, settle_on
from models.emoji.ranking import Ranking, rank
from models.emoji.shortcodes import with_named_emoji
from models.reading.reading import Reading
from models.recent import Recent
from models.speaking.decision import Action, Decision, Trigger
from models.why_not import Failure, Refusal, WhyNot

SECONDS_TO_REACT = 60
MAX_UNDER_WAY = 32
_REMEMBERED_MESSAGES = 200
_RATES_KEPT = 32

_BUSY = Refusal("busy", "Messages were coming faster than the bot could react to them.")
LOST_ROLL = Refusal("roll", "The bot reacts to only some messages, and this was not one of them.")


class Reactions:
    def __init__(self, context: GuildContext, tasks: Tasks, outcomes: Outcomes) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes
        self.custom = CustomEmoji(context, tasks)
        self._shares: Recent[float, ReactionShare] = Recent(_RATES_KEPT)  # by rate
        self._taken: Recent[int, None] = Recent(_REMEMBERED_MESSAGES)
        self._refused: frozenset[str] = frozenset()

    def objection(self, message: ChatMessage) -> Refusal | None:
        return against_reaction(self._context.guild, message, self._taken)

    def rank(self, reading: Reading) -> Ranking:
        guild = self._context.guild
        banned = self._refused | with_named_emoji(guild.settings.banned_emoji, guild.info.emoji)
        return rank(reading, banned, self.custom.meanings())

    def on_message(self, read: ReadMessage) -> None:
        context, message = self._context, read.message
        inactive = context.inactive_reason(channel_id=message.parent_id or message.channel_id)
        if why_not := inactive or self.objection(message):
            self.decline(message, why_not)
            return
        share, ranking = self._rate(message), self.rank(read.reading)
        conversation = context.guild.conversation_of(message)
        streak, dice = conversation.reaction_streak, context.rng.random()
        account = self._shares.get(share) or ReactionShare()
        self._shares.put(share, account)
        won = account.roll(share, appeal(read.reading, ranking), streak, dice)
        conversation.reaction_streak = streak + 1 if won else 0
        if won:
            self.react(self._live_decision(message), read, ranking)
        else:
            self.decline(message, against_content(read.reading) or LOST_ROLL)

    def decline(self, message: ChatMessage, why: WhyNot) -> None:
        self._outcomes.decline(self._live_decision(message), why, None)

    def react(
        self,
        decision: Decision,
        read: ReadMessage,
        ranking: Ranking,
        respond: Respond | None = None,
    ) -> None:
        context, message = self._context, read.message
        full = not respond and len(self._tasks.of(Work.REACTION)) >= MAX_UNDER_WAY
        if why_not := (
            read.why_unread
            or against_content(read.reading)
            or (_BUSY if full else None)
            or context.chat.obstacle(context.place(message.channel_id), "react")
        ):
            self._outcomes.decline(decision, why_not, respond)
            return
        attempt = self._outcomes.begin(decision, read.asked_at, respond)
        deadline = read.asked_at + SECONDS_TO_REACT
        task = Task(Work.REACTION, deadline, message.channel_id, message, decision)
        self._taken.put(message.id, None)
        self._tasks.start(task, self._deliver(task, attempt, message, ranking))
        self.custom.read_more()

    def _rate(self, message: ChatMessage) -> float:
        settings = self._context.guild.settings_in(message.channel_id, message.parent_id)
        return settings.reaction_probability

    def _live_decision(self, message: ChatMessage) -> Decision:
        share = self._rate(message)
        detail = f"The bot reacts to {share:.0%} of new messages, those that most call for it."
        return Decision(Trigger.MESSAGE, Action.REACT, "live", detail, message.channel_id, message)

    async def _deliver(
        self, task: Task, attempt: Attempt, message: ChatMessage, ranking: Ranking
    ) -> None:
        asked = attempt.respond is not None
        why_not = None if asked else await self._wait_for_turn(task)
        emoji = why_not or await self._add(task, message, ranking, asked)
        if not isinstance(emoji, WhyNot):
            self._outcomes.reacted(attempt, emoji, ranking.candidates)
            return
        if emoji.reason == "reaction_blocked":
            self._context.guild.blockers.put(message.author_id, self._context.clock.now())
        # If the request did get through after all, the message's own reactions will show it.
        self._taken.pop(message.id, None)
        self._outcomes.give_up(attempt, emoji)

    async def _wait_for_turn(self, task: Task) -> WhyNot | None:
        """One at a time: Discord takes four a second, and what waits here can still be dropped."""
        while True:
            here = (each for each in self._tasks.of(Work.REACTION) if each.is_posting)
            ahead = next((each for each in here if each.channel_id == task.channel_id), None)
            if ahead is None:
                return None
            if why_not := await self._tasks.pause(task, until_end_of=ahead):
                return why_not

    async def _add(
        self, task: Task, message: ChatMessage, ranking: Ranking, asked: bool
    ) -> str | WhyNot:
        context, guild = self._context, self._context.guild
        recent, place = (
            guild.conversation_of(message).recent_emoji,
            context.place(message.channel_id),
        )
        emoji = context.inactive_reason(channel_id=message.channel_id) or settle_on(
            ranking, guild.settings, recent, context.variety, asked, guild.state.favourite_emoji
        )
        if isinstance(emoji, WhyNot):
            return emoji
        recent.append(emoji)
        why_not: WhyNot | None = await self._tasks.post(
            task, partial(context.chat.react, place, message.id, emoji)
        )
        if isinstance(why_not, Failure) and why_not.reason == "unknown_emoji" and emoji != FALLBACK:
            self._outcomes.publish(EmojiRefused(emoji, why_not.code))
            self._refused |= {emoji}
            return await self._add(task, message, Ranking((), sure=True), asked)  # the fallback
        return why_not or emoji
