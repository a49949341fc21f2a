"""What a decision to speak costs. It is reserved at once, and spent only on delivery."""

import math

from models.chat.addressing import Addressed
from models.chat.conversation import Answered, Conversation, Exchange
from models.chat.wording import wording
from models.guild.guild import MAX_CONVERSATIONS, Guild
from models.moment import DAY, HOUR, MINUTE
from models.speaking import care, post_ledger
from models.speaking.decision import Action, Decision
from models.speaking.restraint import BRIDGE_WINDOW
from models.speaking.topics import REMEMBERED_TOPICS

FOLLOW_UP_WINDOW = 2 * MINUTE
OPENER_WINDOW = HOUR


class Reservation:
    def __init__(
        self, guild: Guild, conversation: Conversation, decision: Decision, now: float
    ) -> None:
        self._guild, self._conversation, self._decision = guild, conversation, decision
        self._ledger = ledger = guild.ledger  # shadow mode may be switched before this is settled
        self._entry = (now, conversation.parent_id or conversation.channel_id)
        message = decision.message
        if decision.action is Action.REPLY and message is not None:
            # A rate limit bounds work, so a failure does not give this back.
            earlier = guild.reply_times.get(message.author_id, [])
            times = [time for time in earlier if now - time < BRIDGE_WINDOW]
            guild.reply_times.put(message.author_id, [*times, now])
            ledger.ignored = 0
            if decision.fixed_text:
                care.note_answer(guild, message, now)
        if decision.unprompted:
            ledger.unprompted = [entry for entry in ledger.unprompted if now - entry[0] < DAY]
            ledger.unprompted.append(self._entry)
        if decision.action is Action.ENGAGE and decision.member_id is not None:
            ledger.engaged[decision.member_id] = now
        if decision.post is not None:
            post_ledger.note_shared(ledger, decision.post)
        if message is not None:
            conversation.answered = Answered(hash(wording(message.text)), message.time)
        self._answered = conversation.answered
        follows_up = decision.reason == Addressed.FOLLOW_UP
        self._exchange_before = conversation.exchange if follows_up else None
        self._exchange = conversation.exchange = _exchange(
            conversation.exchange, decision, guild.settings.follow_ups, now
        )

    def spend(self, feeds: post_ledger.Feeds, now: float) -> None:
        ledger, conversation, decision = self._ledger, self._conversation, self._decision
        conversation.last_spoke, conversation.since_spoke = now, 0
        if exchange := conversation.exchange:
            exchange.until = max(exchange.until, now + FOLLOW_UP_WINDOW)
        if decision.action is Action.REPLY:
            return
        ledger.ignored += decision.unprompted
        conversation.since_unprompted = 0
        others = [each for each in ledger.awaiting_person if each != conversation.channel_id]
        ledger.awaiting_person = [*others, conversation.channel_id][-10 * MAX_CONVERSATIONS :]
        if decision.action is Action.GENERAL:
            ledger.recent_topics = [*ledger.recent_topics, decision.subject][-REMEMBERED_TOPICS:]
        if decision.post is not None:
            post_ledger.pass_over_rest(ledger, feeds, decision.post)

    def give_back(self, now: float) -> None:
        ledger, conversation, decision = self._ledger, self._conversation, self._decision
        if decision.unprompted:
            ledger.unprompted = [entry for entry in ledger.unprompted if entry != self._entry]
            self._guild.unprompted_failed_at = now  # or each message would bring another try
        if decision.action is Action.ENGAGE and decision.member_id is not None:
            ledger.engaged.pop(decision.member_id, None)
        if decision.post is not None:
            post_ledger.note_unshared(ledger, decision.post)
        if conversation.answered is self._answered:
            conversation.answered = None
        if conversation.exchange is self._exchange:
            conversation.exchange = self._exchange_before


def give_back_reply(guild: Guild, author_id: int, since: float = -math.inf) -> None:
    """One question counts once against the rate limit, though it is added to or reposted."""
    times = guild.reply_times.get(author_id)
    if times and times[-1] >= since:
        times.pop()
        if not times:
            del guild.reply_times[author_id]


def note_person(guild: Guild, channel_id: int) -> bool:
    """Records that someone has written. Returns whether the stored state changed."""
    awaited = False
    for ledger in (guild.state, guild.ledger):
        if channel_id in ledger.awaiting_person:
            ledger.awaiting_person.remove(channel_id)
            awaited = True
    return awaited


def _exchange(
    current: Exchange | None, decision: Decision, follow_ups: int, now: float
) -> Exchange | None:
    if decision.action is Action.SHARE:
        return None
    if decision.action is Action.GENERAL:
        return Exchange(None, now + OPENER_WINDOW, min(1, follow_ups))
    if decision.reason == Addressed.FOLLOW_UP:
        left = current.follow_ups_left - 1 if current else 0
    else:
        # Someone who never asked for its company gets one answer, and then has to ask.
        left = follow_ups if decision.action is Action.REPLY else min(1, follow_ups)
    return Exchange(decision.member_id, now + FOLLOW_UP_WINDOW, left)
