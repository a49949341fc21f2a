"""What it does for a member who may be in danger. No model has a say in any of it."""

import re

from models.chat.addressing import Addressed
from models.chat.consent import WITHHELD, Purpose, against_use
from models.chat.members import Concern
from models.chat.messages import ChatMessage
from models.guild.guild import Guild
from models.moment import MINUTE
from models.why_not import Refusal

CONCERN_LASTS = 15 * MINUTE
CHANNEL_LEFT_ALONE = 30 * MINUTE
_REPEAT_AFTER = 5 * MINUTE  # for an answer that passes the rate limit, and for an alert

DETAIL = "The message may concern suicide or self-harm, so the bot answers with a fixed text."
_SAID_ENOUGH = Refusal(
    "danger", "The bot has pointed to help twice, and now waits until someone speaks to it."
)


def note_danger(guild: Guild, message: ChatMessage, now: float) -> Concern:
    concern = concern_for(guild, message, now) or Concern(message.author)
    concern.until = now + CONCERN_LASTS
    guild.concerns.put(message.speaker, concern)
    conversation = guild.conversation_of(message)
    conversation.left_alone_until = now + CHANNEL_LEFT_ALONE
    return concern


def note_quoted_danger(guild: Guild, message: ChatMessage) -> None:
    """The quoted message may be from before a restart, and so never have been read."""
    quoted = message.quoted
    if quoted and against_use(guild, quoted, Purpose.CONTEXT) is WITHHELD:
        guild.withheld.put(quoted.id, None)


def concern_for(guild: Guild, message: ChatMessage, now: float) -> Concern | None:
    concern = guild.concerns.get(message.speaker)
    return concern if concern and now < concern.until else None


def is_needed(guild: Guild, message: ChatMessage, now: float) -> bool:
    """For the member's own lines, and for another's that quotes such a line or names the member."""
    quoted = message.quoted
    others = () if guild.is_direct else guild.concerns.values()  # a DM tells nothing of another
    return (
        concern_for(guild, message, now) is not None
        or (quoted is not None and quoted.id in guild.withheld)
        or any(now < each.until and _names(message.text, each.name) for each in others)
    )


def is_first_answer(guild: Guild, message: ChatMessage, now: float) -> bool:
    """No rate limit holds this one back."""
    concern = concern_for(guild, message, now)
    return concern is not None and now - concern.answered_at >= _REPEAT_AFTER


def answer(
    guild: Guild, message: ChatMessage, addressed: Addressed, in_danger: bool, now: float
) -> str | Refusal:
    concern, settings = concern_for(guild, message, now), guild.settings
    if in_danger or concern is None or not concern.answers:
        return settings.danger_message
    if addressed is Addressed.FOLLOW_UP and concern.answers >= 2:
        return _SAID_ENOUGH
    return settings.danger_follow_up


def note_answer(guild: Guild, message: ChatMessage, now: float) -> None:
    if concern := concern_for(guild, message, now):
        concern.answers += 1
        concern.answered_at = now


def take_alert(concern: Concern, now: float) -> bool:
    """Whether moderators should be told now, so that a run of messages brings one alert."""
    due = now - concern.alerted_at >= _REPEAT_AFTER
    if due:
        concern.alerted_at = now
    return due


def _names(text: str, name: str) -> bool:
    return len(name) >= 3 and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I))
