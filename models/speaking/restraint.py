"""The rules that keep it from talking too much, and the bookkeeping behind them."""

import math
from bisect import bisect_right

from models.chat.addressing import Addressed
from models.chat.conversation import Conversation, Exchange
from models.chat.messages import ChatMessage, Failure, Sender
from models.guild.guild import MAX_CONVERSATIONS, Guild
from models.guild.moods import MOODS
from models.moment import DAY, HOUR, MINUTE, duration
from models.replies.cleaning import near_copy
from models.speaking import care
from models.speaking.decision import Action, Decision

QUIET_AFTER_START = 2 * MINUTE
# With more than 20 between any two, no hour can hold a share of 10%, wherever it starts.
TALK_BETWEEN_UNPROMPTED = 21
MAX_BACK_OFF_STEPS = 3
BURST_WINDOW = 10.0
BRIDGE_TURNS, BRIDGE_WINDOW = 5, 10 * MINUTE
FOLLOW_UP_WINDOW = 2 * MINUTE
OPENER_WINDOW = HOUR
FOLLOW_UPS_PER_MENTION = 6


def budget_left(guild: Guild, now: float) -> int:
    spoken = guild.state.unprompted
    spent = len(spoken) - bisect_right(spoken, (now - DAY, math.inf))
    return max(0, guild.settings.chattiness - spent)


def least_gap(guild: Guild) -> float:
    return DAY / guild.settings.chattiness / 2


def gap(guild: Guild) -> float:
    """The time between unprompted messages: longer in a low mood, and when it is ignored."""
    back_off = 1 + min(guild.state.ignored, MAX_BACK_OFF_STEPS) / 2
    return least_gap(guild) * (2 - MOODS[guild.state.mood].energy) * back_off


def against_unprompted(
    guild: Guild, conversation: Conversation, now: float, *, ends_silence: bool
) -> Failure | None:
    state, chattiness = guild.state, guild.settings.chattiness
    if now < conversation.left_alone_until:
        return Failure(
            "danger", "It keeps out for half an hour after talk of suicide or self-harm."
        )
    if now - guild.started < QUIET_AFTER_START:
        return Failure("just_started", "It says nothing unprompted for 2 minutes after a start.")
    if conversation.channel_id in state.awaiting_person:
        return Failure("awaiting_person", "Nobody has written since its last unprompted message.")
    if not budget_left(guild, now):
        return Failure("budget_spent", f"It has used its {chattiness} unprompted messages a day.")
    if not state.unprompted:
        return None
    # Someone who speaks into a silent room is not left hanging because of the back-off.
    needed = least_gap(guild) if ends_silence else gap(guild)
    waited = now - state.unprompted[-1][0]
    if waited < needed:
        return Failure(
            "too_soon",
            f"It spoke unprompted {duration(waited)} ago and leaves {duration(needed)} "
            f"between such messages (not taken up lately: {state.ignored}).",
        )
    if conversation.since_unprompted < TALK_BETWEEN_UNPROMPTED and any(
        channel == conversation.channel_id and now - time <= HOUR
        for time, channel in state.unprompted
    ):
        return Failure("share_of_talk", "It stays under 10% of a channel's talk in any hour.")
    return None


def against_reply(
    guild: Guild, conversation: Conversation | None, message: ChatMessage, now: float
) -> Failure | None:
    answered = conversation.answered if conversation else None
    if (
        answered is not None
        and abs(message.time - answered.time) <= BURST_WINDOW
        and near_copy(message.text, answered.text)
    ):
        return Failure("burst", "It has just answered the same words.")
    if message.sender is Sender.WEBHOOK:
        most, window = BRIDGE_TURNS, BRIDGE_WINDOW
    else:
        most, window = guild.settings.replies_per_minute, MINUTE
    if sum(now - time < window for time in guild.reply_times.get(message.author_id, ())) >= most:
        return Failure(
            "rate_limited", f"It answers one sender at most {most} times in {duration(window)}."
        )
    return None


def note_person(guild: Guild, channel_id: int) -> bool:
    """Records that someone has written. Returns whether the stored state changed."""
    awaited = channel_id in guild.state.awaiting_person
    if awaited:
        guild.state.awaiting_person.remove(channel_id)
    return awaited


def charge(guild: Guild, conversation: Conversation | None, decision: Decision, now: float) -> None:
    """Takes the budget and cooldowns for a decision to speak, at the moment it is made."""
    state, message = guild.state, decision.message
    if decision.action is Action.REPLY and message is not None:
        earlier = guild.reply_times.get(message.author_id, [])
        times = [time for time in earlier if now - time < BRIDGE_WINDOW]
        guild.reply_times.put(message.author_id, [*times, now])
        state.ignored = 0
        if decision.fixed_text:
            care.note_answer(guild, message, now)
    if conversation is None:
        return
    if decision.unprompted:
        state.unprompted = [entry for entry in state.unprompted if now - entry[0] < DAY]
        state.unprompted.append((now, conversation.channel_id))
        state.ignored += 1
    if decision.action is Action.ENGAGE and decision.member_id is not None:
        state.engaged[decision.member_id] = now
    conversation.answered = message or conversation.answered
    conversation.exchange = _exchange(conversation.exchange, decision, now)
    note_spoken(guild, conversation, decision, now)


def note_spoken(guild: Guild, conversation: Conversation, decision: Decision, now: float) -> None:
    """Run again on delivery, as what people wrote in the meantime came before its message."""
    conversation.last_spoke, conversation.since_spoke = now, 0
    if exchange := conversation.exchange:
        exchange.until = max(exchange.until, now + FOLLOW_UP_WINDOW)
    if decision.action is not Action.REPLY:
        conversation.since_unprompted = 0
        note_person(guild, conversation.channel_id)
        awaiting = [*guild.state.awaiting_person, conversation.channel_id]
        guild.state.awaiting_person = awaiting[-10 * MAX_CONVERSATIONS :]


def _exchange(current: Exchange | None, decision: Decision, now: float) -> Exchange | None:
    if decision.action is Action.SHARE:
        return None
    if decision.action is Action.GENERAL:
        return Exchange(None, now + OPENER_WINDOW, 1)
    if decision.reason == Addressed.FOLLOW_UP:
        left = current.follow_ups_left - 1 if current else 0
    else:
        # Someone who never asked for its company gets one answer, and then has to ask.
        left = FOLLOW_UPS_PER_MENTION if decision.action is Action.REPLY else 1
    return Exchange(decision.member_id, now + FOLLOW_UP_WINDOW, left)
