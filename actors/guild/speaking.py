"""Asks the decision engine whether to speak after a message, a timer or a presence change."""

from actors.guild import feed_sharing
from actors.guild.context import GuildContext
from actors.guild.outcomes import Outcomes
from actors.guild.readings import Readings, ReadMessage
from actors.guild.replies import Replies
from actors.guild.reply_queue import ReplyQueue
from actors.guild.tasks import Tasks, Work
from actors.guild.thoughts import Thoughts
from actors.requests import Respond, SharePost, SpeakNow
from models.chat.addressing import Addressed, aimed_at_someone_else
from models.chat.messages import ChatMessage, Presence
from models.guild.modes import Mode
from models.memory.note_wishes import wish_in
from models.reading.reading import Reading
from models.speaking import joining, turns
from models.speaking.decision import Action, Decision, Trigger
from models.speaking.engine import DecisionEngine, Situation, silence
from models.speaking.topics import fresh_topic
from models.why_not import Refusal, WhyNot

MAX_CHANNELS_AT_ONCE = 20
_ROOM_TO_CHAT = 0.5
_TALKING = Mode.FULL, Mode.TALK_ONLY

_TOLD_TO_STOP = Refusal("told_to_stop", "The bot was told to stop, so it stopped talking.")
_FILLER = Refusal("filler", "That was a laugh, a nod or the like, which needs no answer.")
_WRITING = Refusal("already_writing", "The bot was already writing a message in that channel.")
_NOWHERE = Refusal(
    "no_channels",
    "The bot is not set to talk there, and it starts nothing in a thread or a forum. Choose a "
    "channel with /guildmate channel.",
)
_SWAMPED = Refusal("overloaded", "The bot was too busy with other work to make small talk.")
_BUSY = Refusal("busy", f"The bot was already writing in {MAX_CHANNELS_AT_ONCE} other channels.")


class Speaking:
    def __init__(
        self,
        context: GuildContext,
        tasks: Tasks,
        outcomes: Outcomes,
        readings: Readings,
        queue: ReplyQueue,
        replies: Replies,
    ) -> None:
        self._context, self._tasks, self._outcomes = context, tasks, outcomes
        self._engine = DecisionEngine(context.guild)
        self._readings, self._queue, self._replies = readings, queue, replies
        self.thoughts = Thoughts(context, tasks, outcomes)

    def on_message(
        self, read: ReadMessage, addressed: Addressed | None, why_not: WhyNot | None
    ) -> None:
        """`why_not` rules out any answer but an urgent one."""
        message, conversation = read.message, self._context.guild.conversation_of(read.message)
        situation = Situation(
            Trigger.MESSAGE, conversation, message, addressed, reading=read.reading
        )
        if self._engine.is_urgent(situation, self._context.clock.now()):
            self.thoughts.withdraw(message)
            self._queue.withdraw(message)
            self._decide(situation)
        elif addressed and not why_not and wish_in(self._context.guild, message, read.reading):
            self._decide(situation, waits=False)  # a note needs no model, and stands by itself
        elif self._obeys_stop(situation, message):
            self._outcomes.stay_silent(silence(situation, _TOLD_TO_STOP))
        elif why_not:
            self._outcomes.stay_silent(silence(situation, why_not))
        elif addressed:
            self._take_turn(situation, message, addressed)
        else:
            self._decide(situation)
            self._replies.read_ahead(conversation)

    def on_typing(self, channel_id: int, member_id: int) -> None:
        self.thoughts.on_typing(channel_id, member_id)
        self._replies.on_typing(channel_id, member_id)

    def on_presence(self, presence: Presence) -> None:
        guild = self._context.guild
        member = guild.members.get(presence.member_id)
        if member and (news := member.update(presence)):
            conversation = guild.conversations.get(member.channel_id)
            if conversation is not None and guild.talks_in(conversation):
                self._decide(Situation(Trigger.PRESENCE, conversation, member=member, news=news))

    def is_lively(self, channel_id: int) -> bool:
        """Whether the talk there is worth a look by the conversation timer."""
        conversation = self._context.guild.conversations.get(channel_id)
        now = self._context.clock.now()
        return conversation is not None and self._engine.may_yet_join(conversation, now)

    def on_conversation_timer(self) -> bool:
        """Returns whether any talk is still worth another look."""
        conversations = self._context.guild.conversations
        lively = [conversations[id_] for id_ in conversations if self.is_lively(id_)]
        for conversation in lively:
            self._decide(Situation(Trigger.TIMER, conversation))
        return bool(lively)

    def on_speaking_timer(self) -> None:
        context, post = self._context, feed_sharing.new_post(self._context)
        # One channel a round, so that a server with many is not likelier to be interrupted.
        if channels := self._open_channels(context.guild.plain_channels(*_TALKING)):
            conversation = context.guild.conversation(context.rng.choice(channels))
            self._decide(Situation(Trigger.TIMER, conversation, may_open=True, post=post))

    def on_request(self, request: SpeakNow | SharePost, respond: Respond) -> None:
        context, guild = self._context, self._context.guild
        sharing = isinstance(request, SharePost)
        post = feed_sharing.unshared_post(context) if sharing else None
        action = Action.SHARE if sharing else Action.GENERAL
        decision = Decision(Trigger.MANUAL, action, "manual", "An admin asked for it.", post=post)
        channels = [i for i in guild.plain_channels(*_TALKING) if request.channel_id in (None, i)]
        conversation = max(
            map(guild.conversation, self._open_channels(channels)),
            key=lambda each: each.last_heard,
            default=None,
        )
        why_not: WhyNot | None = context.inactive_reason(
            channel_id=conversation.channel_id if conversation else None
        )
        if sharing and not post:
            why_not = why_not or feed_sharing.why_no_post(context)
        if conversation is not None:
            writing = _WRITING if self._queue.is_writing_in(conversation.channel_id) else None
            why_not = why_not or writing or self._closed(conversation.channel_id)
        if why_not or conversation is None:
            self._outcomes.decline(decision, why_not or _NOWHERE, respond)
            return
        subject = "" if sharing else fresh_topic(guild.ledger.recent_topics, context.rng)
        decision = decision._replace(channel_id=conversation.channel_id, subject=subject)
        self._replies.speak(decision, Situation(Trigger.MANUAL, conversation), respond)

    def _open_channels(self, channels: list[int]) -> list[int]:
        """Those that are not paused. If all are, the decision will say so."""
        return [id_ for id_ in channels if not self._context.inactive_reason(True, id_)] or channels

    def _obeys_stop(self, situation: Situation, message: ChatMessage) -> bool:
        guild, conversation = self._context.guild, situation.conversation
        exchange = conversation.exchange
        # Follow-ups may be off or used up while a message to that member is still being written.
        is_partner = (
            exchange is not None
            and exchange.partner_id == message.author_id
            and self._queue.is_writing_in(message.channel_id)
            and not aimed_at_someone_else(guild, conversation, message)
        )
        if not (situation.addressed or is_partner):
            return False
        if not turns.asks_for_silence(turns.said_in(guild, message, situation.reading)):
            return False
        conversation.exchange = None
        self.thoughts.stop_work(message, _TOLD_TO_STOP, Work.PIECE, Work.WAITING, Work.MESSAGE)
        return True

    def _take_turn(self, situation: Situation, message: ChatMessage, addressed: Addressed) -> None:
        guild, conversation = self._context.guild, situation.conversation
        said = turns.said_in(guild, message, situation.reading)
        is_filler = turns.is_filler(said, conversation, message, addressed)
        if is_filler and not self.thoughts.is_waiting_for(message):
            self._outcomes.stay_silent(silence(situation, _FILLER))
        elif guild.talks_in(conversation):
            self.thoughts.add(situation, said, is_filler, self._answer)
        else:  # it reads no further pieces there
            self._answer(situation)

    def _answer(self, situation: Situation) -> None:
        if self._queue.is_writing_in(situation.channel_id):
            self._queue.add(situation, self._decide)
        else:
            self._decide(situation)

    def _with_readings(self, situation: Situation) -> Situation:
        """Adds what joining in is judged by."""
        lines = situation.conversation.messages[-joining.EARLIER_LINES - 1 :]
        target = situation.message or (lines[-1] if lines else None)
        if target is None:
            return situation
        if situation.message is None:
            situation = situation._replace(reading=self._readings.known(target) or Reading())
        since = target.time - joining.EARLIER_SECONDS
        earlier = (each for each in lines if each.id != target.id and each.time >= since)
        return situation._replace(earlier=tuple(filter(None, map(self._readings.known, earlier))))

    def _closed(self, channel_id: int) -> WhyNot | None:
        return self._context.chat.obstacle(self._context.place(channel_id), "send")

    def _decide(self, situation: Situation, waits: bool = True) -> None:
        context, models = self._context, self._context.models
        if not situation.addressed and situation.trigger is not Trigger.PRESENCE:
            situation = self._with_readings(situation)
        waits = waits and not self._engine.is_urgent(situation, context.clock.now())
        if waits and self._queue.is_writing_in(situation.channel_id):
            decision = silence(situation, _WRITING)
        elif waits and len(self._tasks.of(Work.MESSAGE)) >= MAX_CHANNELS_AT_ONCE:
            decision = silence(situation, _BUSY)
        else:
            decision = self._engine.decide(situation, context.clock.moment(), context.rng)
        if decision.action not in (Action.NONE, Action.REPLY):
            swamped = models.room() < _ROOM_TO_CHAT or models.has_replies_waiting()
            if why_not := _SWAMPED if swamped else self._closed(situation.channel_id):
                decision = silence(situation, why_not)
        if decision.action is Action.NONE:
            self._outcomes.stay_silent(decision)
        elif decision.message is None:  # an opener has nothing to do with the last line
            self._replies.speak(decision, situation._replace(reading=Reading()))
        else:
            self._replies.speak(decision, situation)
