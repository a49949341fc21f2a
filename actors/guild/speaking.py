"""Turns messages, presence, timers and commands into cues, and acts on what the engine decides."""

from collections.abc import Callable

from actors.guild.desk import Desk
from actors.guild.readings import Read
from actors.guild.replies import Replies
from actors.requests import Respond, SharePost, SpeakNow
from models.chat.addressing import Addressed
from models.chat.conversation import Conversation, unquoted, with_edit
from models.chat.messages import ChatMessage, Failure, Presence
from models.guild.guild import Mode
from models.speaking import post_ledger
from models.speaking.decision import Action, Decision, Trigger
from models.speaking.engine import Cue, DecisionEngine, silence
from models.speaking.topics import REMEMBERED_TOPICS, fresh_topic

MAX_WAITING_PER_CHANNEL = 5
MAX_CHANNELS_AT_ONCE = 20
_ROOM_TO_CHAT = 0.5

_WRITING = Failure("already_writing", "It was already writing a message in that channel.")
_MERGED = Failure("merged", "It will answer this once it has finished the message it is writing.")
_NOWHERE = Failure("no_channels", "It talks in no such channel. See /guildmate channel.")
_NO_POST = Failure("no_post", "This server's feeds hold nothing that it has not shared.")
_SWAMPED = Failure("overloaded", "The model had too much to do for small talk.")
_BUSY = Failure("busy", f"It was already writing in {MAX_CHANNELS_AT_ONCE} channels.")


class Speaking:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.engine = DecisionEngine(desk.guild)
        self.replies = Replies(desk, self._answer_waiting)
        self._waiting: dict[int, dict[int, Cue]] = {}  # by channel, then by author

    def on_message(
        self,
        read: Read,
        conversation: Conversation | None,
        addressed: Addressed | None,
        why_not: Failure | None,
    ) -> None:
        """`why_not` rules out any answer but an urgent one."""
        message = read.message
        cue = Cue(Trigger.MESSAGE, message.channel_id, conversation, message, addressed)
        cue = cue._replace(reading=read.reading)
        if self.engine.is_urgent(cue, self._desk.clock.now()):
            self._waiting.get(cue.channel_id, {}).pop(message.author_id, None)
        elif why_not:
            self._desk.stay_silent(silence(cue, why_not))
            return
        elif addressed and self.replies.busy_in(cue.channel_id):
            waiting = self._waiting.setdefault(cue.channel_id, {})
            if message.author_id in waiting or len(waiting) < MAX_WAITING_PER_CHANNEL:
                waiting[message.author_id] = cue
                self._desk.stay_silent(silence(cue, _MERGED))
                return
        self._check(cue)

    def on_presence(self, presence: Presence) -> None:
        guild = self._desk.guild
        member = guild.members.get(presence.member_id)
        if member and (news := member.update(presence)):
            conversation = guild.conversations.get(member.channel_id)
            if conversation is not None and self._talks_in(conversation):
                cue = Cue(
                    Trigger.PRESENCE, member.channel_id, conversation, None, None, member, news
                )
                self._check(cue)

    def on_conversation_timer(self) -> bool:
        """Returns whether any talk is still worth another look."""
        now, conversations = self._desk.clock.now(), self._desk.guild.conversations.values()
        lively = [each for each in conversations if self.engine.may_yet_join(each, now)]
        for conversation in lively:
            self._check(Cue(Trigger.TIMER, conversation.channel_id, conversation))
        return bool(lively)

    def on_speaking_timer(self) -> None:
        desk, post = self._desk, None
        if desk.guild.settings.feeds:
            post = post_ledger.new_post(desk.guild.state, self.feeds(), desk.clock.moment().wall)
            desk.save()
        # One channel a round, so that a server with many is not likelier to be interrupted.
        if channels := desk.guild.plain_channels(Mode.FULL):
            conversation = desk.guild.conversation(desk.rng.choice(channels))
            cue = Cue(
                Trigger.TIMER, conversation.channel_id, conversation, may_open=True, post=post
            )
            self._check(cue)

    def on_request(self, request: SpeakNow | SharePost, respond: Respond) -> None:
        desk, guild = self._desk, self._desk.guild
        sharing = isinstance(request, SharePost)
        post = post_ledger.unshared_post(guild.state, self.feeds()) if sharing else None
        channels = [i for i in guild.plain_channels(Mode.FULL) if request.channel_id in (None, i)]
        conversation = max(
            map(guild.conversation, channels), key=lambda each: each.last_heard, default=None
        )
        action = Action.SHARE if sharing else Action.GENERAL
        why_not = guild.hold(desk.clock.moment()) or (_NO_POST if sharing and not post else None)
        if conversation is not None:
            writing = _WRITING if self.replies.busy_in(conversation.channel_id) else None
            why_not = why_not or writing or self._closed(conversation.channel_id)
        if why_not or conversation is None:
            trigger = Trigger.MANUAL
            desk.report("message", why_not or _NOWHERE, respond, trigger=trigger, action=action)
            return
        decision = Decision(
            Trigger.MANUAL,
            action,
            "manual",
            "An admin asked for it.",
            conversation.channel_id,
            subject="" if sharing else fresh_topic(guild.state.recent_topics, desk.rng),
            post=post,
        )
        self._act(decision, conversation, respond)

    def take_back(self, edited: ChatMessage, why: Failure) -> list[tuple[ChatMessage, Addressed]]:
        """Stops answering a message whose words changed. Returns it, if an answer is owed."""
        owed = []
        waiting = self._waiting.get(edited.channel_id, {})
        for author_id, cue in list(waiting.items()):
            assert cue.message and cue.addressed
            message = with_edit(cue.message, edited)
            waiting[author_id] = cue._replace(message=message)
            if message.text != cue.message.text:
                del waiting[author_id]
                owed.append((message, cue.addressed))
        for decision in self.replies.on_edit(edited, why):
            if decision.action is Action.REPLY and decision.message:
                owed.append((with_edit(decision.message, edited), Addressed(decision.reason)))
        return owed

    def drop_waiting(self, unwanted: Callable[[ChatMessage], bool]) -> None:
        for waiting in self._waiting.values():
            for author_id, cue in list(waiting.items()):
                if cue.message is None or unwanted(cue.message):
                    del waiting[author_id]
                else:
                    waiting[author_id] = cue._replace(message=unquoted(cue.message, unwanted))

    def feeds(self) -> post_ledger.Feeds:
        guild = self._desk.guild
        read = {name: self._desk.venue.feed(name) for name in guild.settings.feeds}
        feeds = {name: posts for name, posts in read.items() if posts is not None}
        post_ledger.pass_over_backlog(guild.state, guild.settings.feeds, feeds)
        return feeds

    def _talks_in(self, conversation: Conversation) -> bool:
        return self._desk.guild.mode(conversation.channel_id, conversation.parent_id) is Mode.FULL

    def _closed(self, channel_id: int) -> Failure | None:
        return self._desk.chat.obstacle(self._desk.place(channel_id), "send")

    def _check(self, cue: Cue) -> None:
        desk = self._desk
        urgent = self.engine.is_urgent(cue, desk.clock.now())  # a fixed text waits for nothing
        if not urgent and self.replies.busy_in(cue.channel_id):
            decision = silence(cue, _WRITING)
        elif not urgent and len(self.replies.under_way) >= MAX_CHANNELS_AT_ONCE:
            decision = silence(cue, _BUSY)
        else:
            decision = self.engine.decide(cue, desk.clock.moment(), desk.rng)
        # Nobody waits for an unprompted message, so one that can't be had costs no budget or post.
        if decision.action not in (Action.NONE, Action.REPLY):
            swamped = _SWAMPED if desk.model.room() < _ROOM_TO_CHAT else None
            if why_not := swamped or self._closed(cue.channel_id):
                decision = silence(cue, why_not)
        if decision.action is Action.NONE:
            desk.stay_silent(decision)
        else:
            self._act(decision, cue.conversation)

    def _act(
        self, decision: Decision, conversation: Conversation | None, respond: Respond | None = None
    ) -> None:
        state = self._desk.guild.state
        if decision.post is not None:
            post_ledger.note_shared(state, self.feeds(), decision.post)
        if decision.action is Action.GENERAL:
            state.recent_topics = [*state.recent_topics, decision.subject][-REMEMBERED_TOPICS:]
        self.replies.speak(decision, conversation, respond)

    def _answer_waiting(self, channel_id: int) -> None:
        waiting = self._waiting.get(channel_id, {})
        while waiting and not self.replies.busy_in(channel_id):
            self._check(waiting.pop(next(iter(waiting))))
        if not waiting:
            self._waiting.pop(channel_id, None)
