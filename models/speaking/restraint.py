"""The rules that keep it from talking too much."""

from typing import NamedTuple

from models.chat.conversation import Conversation
from models.chat.messages import ChatMessage, Sender
from models.chat.pictures import may_be_about_another_picture
from models.chat.wording import wording
from models.guild.guild import Guild
from models.guild.moods import MOODS
from models.guild.quiet_times import seconds_left
from models.moment import DAY, HOUR, MINUTE, Moment, counted, duration
from models.why_not import SERIOUS_TALK, Refusal

QUIET_AFTER_START = 2 * MINUTE
QUIET_AFTER_FAILURE = 5 * MINUTE
# With more than 20 between any two, no hour can hold a share of 10%, wherever it starts.
TALK_BETWEEN_UNPROMPTED = 21
MAX_BACK_OFF_STEPS = 3
BURST_WINDOW = 10.0
BRIDGE_TURNS, BRIDGE_WINDOW = 5, 10 * MINUTE

_AFTER_DANGER = Refusal("danger", SERIOUS_TALK)
_JUST_STARTED = Refusal(
    "just_started", "The bot has just started, and waits 2 minutes before it speaks unasked."
)
_AWAITING_PERSON = Refusal(
    "awaiting_person", "The bot had the last word here, and waits for someone else to write."
)
_JUST_FAILED = Refusal(
    "just_failed", "The bot's last try at joining in failed, so it waits 5 minutes."
)
_NEVER_UNPROMPTED = Refusal(
    "budget_spent", "The bot is set to speak here only when someone speaks to it."
)
_SHARE_OF_TALK = Refusal(
    "share_of_talk",
    "The bot joined in here within the last hour, and lets at least 20 messages pass before it "
    "does so again.",
)


class Budget(NamedTuple):
    """A channel with a chattiness of its own has its own budget. The others share the server's."""

    size: int
    spent_at: list[float]  # oldest first

    def left(self, now: float) -> int:
        return max(0, self.size - sum(now - time < DAY for time in self.spent_at))


def budget(guild: Guild, channel_id: int | None = None) -> Budget:
    settings = guild.settings
    own = {
        id_: each.chattiness
        for id_, each in settings.channel_settings.items()
        if each.chattiness is not None
    }
    spoken = guild.ledger.unprompted
    if channel_id is not None and channel_id in own:
        return Budget(own[channel_id], [time for time, id_ in spoken if id_ == channel_id])
    return Budget(settings.chattiness, [time for time, id_ in spoken if id_ not in own])


def against_unprompted(
    guild: Guild, conversation: Conversation, moment: Moment, *, ends_silence: bool
) -> Refusal | None:
    ledger, now = guild.ledger, moment.now
    channel_id, parent_id = conversation.channel_id, conversation.parent_id
    if now < conversation.left_alone_until:
        return _AFTER_DANGER
    if hushed := asked_to_hush(guild, channel_id, parent_id, moment.wall):
        return hushed
    if now - guild.started < QUIET_AFTER_START:
        return _JUST_STARTED
    if channel_id in ledger.awaiting_person:
        return _AWAITING_PERSON
    if now - guild.unprompted_failed_at < QUIET_AFTER_FAILURE:
        return _JUST_FAILED
    if refusal := _against_spending(
        guild, budget(guild, parent_id or channel_id), now, ends_silence
    ):
        return refusal
    if conversation.since_unprompted < TALK_BETWEEN_UNPROMPTED and any(
        id_ in (channel_id, parent_id) and now - time <= HOUR for time, id_ in ledger.unprompted
    ):
        return _SHARE_OF_TALK
    return None


def asked_to_hush(
    guild: Guild, channel_id: int, parent_id: int | None, wall: float
) -> Refusal | None:
    for ends, reason, cause in (
        (guild.state.shushed_until, "shushed", "used /shush"),
        (guild.state.backed_off_until, "backed_off", "gave the bot a thumbs down"),
    ):
        if left := seconds_left(ends, wall, channel_id, parent_id):
            return Refusal(
                reason,
                f"A member {cause} here, so for another {duration(left)} the bot speaks only "
                "when someone speaks to it.",
            )
    return None


def _against_spending(
    guild: Guild, budget: Budget, now: float, ends_silence: bool
) -> Refusal | None:
    if not budget.size:
        return _NEVER_UNPROMPTED
    if not budget.left(now):
        return Refusal(
            "budget_spent",
            f"The bot speaks without being asked at most {counted(budget.size, 'time')} a day, "
            "and has reached that limit.",
        )
    if not budget.spent_at:
        return None
    needed, waited = DAY / budget.size / 2, now - budget.spent_at[-1]
    # The wait is longer in a low mood and when it is ignored, but someone who speaks into a
    # silent room is not left hanging because of that.
    ignored = 0 if ends_silence else min(guild.ledger.ignored, MAX_BACK_OFF_STEPS)
    if not ends_silence:
        needed *= (2 - MOODS[guild.state.mood].energy) * (1 + ignored / 2)
    if waited >= needed:
        return None
    longer = " That is longer than usual, because nobody answered last time." if ignored else ""
    return Refusal(
        "too_soon",
        f"The bot last spoke without being asked {duration(waited)} ago, and waits at least "
        f"{duration(needed)} before doing so again.{longer}",
    )


def against_reply(
    guild: Guild, conversation: Conversation, message: ChatMessage, now: float
) -> Refusal | None:
    answered = conversation.answered
    if (
        answered is not None
        and abs(message.time - answered.time) <= BURST_WINDOW
        and hash(wording(message.text)) == answered.wording_hash
        and not (
            guild.settings.pictures
            and may_be_about_another_picture(message, conversation.messages, answered.time)
        )
    ):
        return Refusal("burst", "The bot has just answered the same words.")
    if message.sender is Sender.WEBHOOK:
        most, window = BRIDGE_TURNS, BRIDGE_WINDOW
    else:
        most, window = guild.settings.replies_per_minute, MINUTE
    if sum(now - time < window for time in guild.reply_times.get(message.author_id, ())) >= most:
        return Refusal(
            "rate_limited",
            f"The bot answers one person at most {counted(most, 'time')} in {duration(window)}.",
        )
    return None
