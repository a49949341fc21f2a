"""The rules that keep it from talking too much."""

import math
from bisect import bisect_right

from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Sender
from models.chat.wording import wording
from models.guild.guild import Guild
from models.guild.moods import MOODS
from models.moment import DAY, HOUR, MINUTE, duration
from models.why_not import Refusal

QUIET_AFTER_START = 2 * MINUTE
QUIET_AFTER_FAILURE = 5 * MINUTE
# With more than 20 between any two, no hour can hold a share of 10%, wherever it starts.
TALK_BETWEEN_UNPROMPTED = 21
MAX_BACK_OFF_STEPS = 3
BURST_WINDOW = 10.0
BRIDGE_TURNS, BRIDGE_WINDOW = 5, 10 * MINUTE


def budget_left(guild: Guild, now: float) -> int:
    spoken = guild.ledger.unprompted
    spent = len(spoken) - bisect_right(spoken, (now - DAY, math.inf))
    return max(0, guild.settings.chattiness - spent)


def least_gap(guild: Guild) -> float:
    return DAY / guild.settings.chattiness / 2


def gap(guild: Guild) -> float:
    """The time between unprompted messages: longer in a low mood, and when it is ignored."""
    back_off = 1 + min(guild.ledger.ignored, MAX_BACK_OFF_STEPS) / 2
    return least_gap(guild) * (2 - MOODS[guild.state.mood].energy) * back_off


def against_unprompted(
    guild: Guild, conversation: Conversation, now: float, *, ends_silence: bool
) -> Refusal | None:
    ledger, chattiness = guild.ledger, guild.settings.chattiness
    if now < conversation.left_alone_until:
        return Refusal(
            "danger", "It keeps out for half an hour after talk of suicide or self-harm."
        )
    if now - guild.started < QUIET_AFTER_START:
        return Refusal("just_started", "It says nothing unprompted for 2 minutes after a start.")
    if conversation.channel_id in ledger.awaiting_person:
        return Refusal("awaiting_person", "Nobody has written since its last unprompted message.")
    if now - guild.unprompted_failed_at < QUIET_AFTER_FAILURE:
        return Refusal("just_failed", "Its last unprompted message failed, so it waits 5 minutes.")
    if not budget_left(guild, now):
        return Refusal("budget_spent", f"It has used its {chattiness} unprompted messages a day.")
    if not ledger.unprompted:
        return None
    # Someone who speaks into a silent room is not left hanging because of the back-off.
    needed = least_gap(guild) if ends_silence else gap(guild)
    waited = now - ledger.unprompted[-1][0]
    if waited < needed:
        return Refusal(
            "too_soon",
            f"It spoke unprompted {duration(waited)} ago and leaves {duration(needed)} "
            f"between such messages (not taken up lately: {ledger.ignored}).",
        )
    if conversation.since_unprompted < TALK_BETWEEN_UNPROMPTED and any(
        channel == conversation.channel_id and now - time <= HOUR
        for time, channel in ledger.unprompted
    ):
        return Refusal("share_of_talk", "It stays under 10% of a channel's talk in any hour.")
    return None


def against_reply(
    guild: Guild, conversation: Conversation, message: ChatMessage, now: float
) -> Refusal | None:
    answered = conversation.answered
    if (
        answered is not None
        and abs(message.time - answered.time) <= BURST_WINDOW
        and hash(wording(message.text)) == answered.wording_hash
    ):
        return Refusal("burst", "It has just answered the same words.")
    if message.sender is Sender.WEBHOOK:
        most, window = BRIDGE_TURNS, BRIDGE_WINDOW
    else:
        most, window = guild.settings.replies_per_minute, MINUTE
    if sum(now - time < window for time in guild.reply_times.get(message.author_id, ())) >= most:
        return Refusal(
            "rate_limited", f"It answers one sender at most {most} times in {duration(window)}."
        )
    return None
