"""The decision engine: whether to speak, and why. It changes nothing and asks no model."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from models.chat.addressing import Addressed, aimed_at_someone_else
from models.chat.conversation import Conversation
from models.chat.members import LATELY, Member
from models.chat.messages import ChatMessage, Sender
from models.guild.guild import Guild
from models.guild.moods import MOODS, Mood
from models.moment import DAY, HOUR, MINUTE, Moment, counted, duration
from models.reading.danger import is_danger
from models.reading.reading import Reading
from models.speaking import care, joining, restraint
from models.speaking.decision import Action, Decision, Trigger
from models.speaking.posts import Post
from models.speaking.topics import fresh_topic
from models.why_not import Refusal, WhyNot

JOIN_AFTER_MESSAGES = 5
JOIN_AFTER_TIME = 5 * MINUTE
STILL_CURRENT = 3 * MINUTE  # an older message is no longer something to join in on
QUIET_ENOUGH_TO_SHARE = 30 * MINUTE

_ADDRESSED = {
    Addressed.MENTION: "Someone mentioned the bot.",
    Addressed.REPLY: "Someone replied to a message of the bot's.",
    Addressed.NAME: "Someone said the bot's name.",
    Addressed.FOLLOW_UP: "Someone went on talking after the bot's last message.",
}


class Situation(NamedTuple):
    """What has happened that might make it speak."""

    trigger: Trigger
    conversation: Conversation
    message: ChatMessage | None = None
    addressed: Addressed | None = None
    member: Member | None = None
    news: str = ""  # what that member has just done
    may_open: bool = False  # the speaking timer, as opposed to the conversation check
    post: Post | None = None
    reading: Reading = Reading()  # of the message, or for a timer of the channel's newest
    earlier: tuple[Reading, ...] = ()  # of the few lines before that

    @property
    def channel_id(self) -> int:
        return self.conversation.channel_id


@dataclass(slots=True)
class _Check:
    situation: Situation
    guild: Guild
    conversation: Conversation
    mood: Mood
    target: ChatMessage | None  # the message that joining in would answer
    now: float
    rng: random.Random

    def held_back(self, moment: Moment) -> Refusal | None:
        return restraint.against_unprompted(
            self.guild, self.conversation, moment, ends_silence=_ends_silence(self)
        )

    def join(self, reason: str, detail: str) -> Decision | None:
        situation, target = self.situation, self.target
        if target is None or _against_joining(self):
            return None
        return Decision(
            situation.trigger,
            Action.JOIN,
            reason,
            detail,
            situation.channel_id,
            target,
            target.author_id,
        )


def momentum_bar(mood: Mood) -> float:
    return 1.5 - 0.6 * mood.sociability


def fomo_bar(mood: Mood) -> int:
    return round(60 - 40 * mood.sociability)


def long_silence(mood: Mood) -> float:
    return (3 - 1.5 * mood.sociability) * HOUR


class DecisionEngine:
    def __init__(self, guild: Guild) -> None:
        self._guild = guild

    def decide(self, situation: Situation, moment: Moment, rng: random.Random) -> Decision:
        guild, conversation, now = self._guild, situation.conversation, moment.now
        urgent = self.is_urgent(situation, now)
        if inactive := guild.inactive_reason(moment, urgent, situation.channel_id):
            return silence(situation, inactive)
        if situation.addressed and (message := situation.message):
            if urgent:
                return self._answer_with_care(situation, message, situation.addressed, now)
            if refusal := restraint.against_reply(guild, conversation, message, now):
                return silence(situation, refusal)
            return Decision(
                situation.trigger,
                Action.REPLY,
                situation.addressed.value,
                _ADDRESSED[situation.addressed],
                situation.channel_id,
                message,
                message.author_id,
            )
        if not guild.talks_in(conversation):
            return silence(
                situation,
                Refusal("channel_not_enabled", "The bot is not set to talk in this channel."),
            )
        mood = MOODS[guild.state.mood]
        check = _Check(situation, guild, conversation, mood, _target(situation, now), now, rng)
        for rule in _RULES:
            if decision := rule(check):
                refusal = check.held_back(moment)
                return silence(situation, refusal) if refusal else decision
        return silence(situation, _nothing_to_say(check, moment))

    def is_urgent(self, situation: Situation, now: float) -> bool:
        """Whether it is said to the bot by, or about, someone who may be in danger."""
        return bool(
            situation.addressed
            and situation.message
            and care.is_needed(self._guild, situation.message, now)
        )

    def may_yet_join(self, conversation: Conversation, now: float) -> bool:
        """Whether a talk is lively enough for the conversation check to look at."""
        mood, missed = MOODS[self._guild.state.mood], conversation.since_spoke
        return (
            missed >= JOIN_AFTER_MESSAGES
            and not self._guild.is_direct
            and now - conversation.last_heard <= STILL_CURRENT
            and (missed >= fomo_bar(mood) or conversation.momentum(now) >= momentum_bar(mood))
        )

    def _answer_with_care(
        self, situation: Situation, message: ChatMessage, addressed: Addressed, now: float
    ) -> Decision:
        guild = self._guild
        text = care.answer(guild, message, addressed, is_danger(situation.reading), now)
        if isinstance(text, Refusal):
            return silence(situation, text)
        if not care.is_first_answer(guild, message, now) and (
            refusal := restraint.against_reply(guild, situation.conversation, message, now)
        ):
            return silence(situation, refusal)
        return Decision(
            situation.trigger,
            Action.REPLY,
            "danger",
            care.DETAIL,
            situation.channel_id,
            message,
            message.author_id,
            fixed_text=text,
        )


def silence(situation: Situation, why: WhyNot) -> Decision:
    return Decision(
        situation.trigger,
        Action.NONE,
        why.reason,
        why.detail,
        situation.channel_id,
        situation.message,
        addressed=situation.addressed is not None,
    )


def _target(situation: Situation, now: float) -> ChatMessage | None:
    message, conversation = situation.message, situation.conversation
    if situation.trigger is Trigger.TIMER and conversation.since_spoke and conversation.messages:
        message = conversation.messages[-1]
    if message is None or message.sender is Sender.SELF or now - message.time > STILL_CURRENT:
        return None
    return message


def _against_joining(check: _Check) -> Refusal | None:
    situation = check.situation
    if unfit := joining.against_small_talk(situation.reading):
        return unfit
    if (target := check.target) is None:
        return None
    if aimed_at_someone_else(check.guild, check.conversation, target):
        return Refusal("meant_for_another", "That message was meant for someone else.")
    return joining.against_joining(
        target.text, situation.reading, situation.earlier, _ends_silence(check)
    )


def _spoke_lately(check: _Check) -> Refusal | None:
    waited, missed = check.now - check.conversation.last_spoke, check.conversation.since_spoke
    if waited < JOIN_AFTER_TIME:
        did = "spoke" if check.conversation.said else "began listening"
        return Refusal(
            "too_soon",
            f"The bot {did} here {duration(waited)} ago. It waits at least "
            f"{duration(JOIN_AFTER_TIME)} before joining in.",
        )
    if missed < JOIN_AFTER_MESSAGES:
        return Refusal(
            "too_soon",
            f"People had written only {counted(missed, 'message')} since the bot last spoke here. "
            f"It waits for at least {JOIN_AFTER_MESSAGES} before joining in.",
        )
    return None


def _momentum(check: _Check) -> Decision | None:
    momentum, bar = check.conversation.momentum(check.now), momentum_bar(check.mood)
    if (
        momentum >= bar
        and not _spoke_lately(check)
        and check.rng.random() < check.mood.impulsiveness
    ):
        return check.join(
            "momentum",
            "The talk here was livelier than usual, so the bot joined in.",
        )
    return None


def _engage(check: _Check) -> Decision | None:
    situation, member, now = check.situation, check.situation.member, check.now
    if (
        member is None
        or not check.guild.settings.engage_members
        or now - member.last_talked > LATELY
        or now - check.guild.ledger.engaged.get(member.id, -DAY) < DAY
        or check.rng.random() >= check.mood.sociability
    ):
        return None
    detail = "A member who talks here came online or started a game or song."
    return Decision(
        situation.trigger,
        Action.ENGAGE,
        "presence",
        detail,
        situation.channel_id,
        None,
        member.id,
        situation.news,
    )


def _fomo(check: _Check) -> Decision | None:
    missed, bar = check.conversation.since_spoke, fomo_bar(check.mood)
    if missed >= bar and not _spoke_lately(check):
        return check.join(
            "fomo",
            f"People had written {missed} messages since the bot last spoke, so it joined in.",
        )
    return None


def _ends_silence(check: _Check) -> bool:
    quiet = check.conversation.quiet_before
    return check.situation.trigger is Trigger.MESSAGE and quiet >= long_silence(check.mood)


def _break_silence(check: _Check) -> Decision | None:
    situation, conversation, mood = check.situation, check.conversation, check.mood
    if _ends_silence(check):
        quiet = duration(conversation.quiet_before)
        return check.join("break_silence", f"Someone spoke after {quiet} of silence.")
    silent = check.now - conversation.last_spoke
    if silent < long_silence(mood):
        return None
    if situation.trigger is Trigger.MESSAGE and check.rng.random() < mood.impulsiveness / 2:
        return check.join("break_silence", f"The bot had said nothing here for {duration(silent)}.")
    quiet_for = check.now - conversation.last_heard
    if (
        situation.may_open
        and check.guild.settings.open_topics
        and quiet_for >= 2 * long_silence(mood)
        and check.rng.random() < mood.energy / 4
    ):
        return Decision(
            situation.trigger,
            Action.GENERAL,
            "break_silence",
            f"Nobody had written here for {duration(quiet_for)}, so the bot opened a topic.",
            situation.channel_id,
            subject=fresh_topic(check.guild.ledger.recent_topics, check.rng),
        )
    return None


def _share(check: _Check) -> Decision | None:
    situation, quiet = check.situation, check.now - check.conversation.last_heard
    if not situation.may_open or situation.post is None or quiet < QUIET_ENOUGH_TO_SHARE:
        return None
    detail = f"A feed had something new, and the channel had been quiet for {duration(quiet)}."
    return Decision(
        situation.trigger,
        Action.SHARE,
        "new_post",
        detail,
        situation.channel_id,
        post=situation.post,
    )


def _nothing_to_say(check: _Check, moment: Moment) -> Refusal:
    conversation, mood = check.conversation, check.mood
    if check.situation.trigger is Trigger.PRESENCE:
        return Refusal(
            "no_greeting", "The bot greets a member once a day at most, and not every time."
        )
    if refusal := _against_joining(check):
        return refusal
    if check.target is None:
        return Refusal("no_opening", "There was no fresh message for the bot to join in on.")
    lively = conversation.momentum(check.now) >= momentum_bar(mood)
    if not lively and conversation.since_spoke < fomo_bar(mood):
        return Refusal(
            "no_opening",
            "Nobody spoke to the bot, and the talk was not lively enough for it to join in.",
        )
    # A limit that would have held anyway is the real cause, whatever the dice said.
    return (
        _spoke_lately(check)
        or check.held_back(moment)
        or Refusal(
            "roll",
            "The talk was lively enough to join, but the bot let this chance pass. While it feels "
            f"{mood.name}, it takes {mood.impulsiveness:.0%} of such chances.",
        )
    )


_RULES: tuple[Callable[[_Check], Decision | None], ...] = (
    _momentum,
    _engage,
    _fomo,
    _break_silence,
    _share,
)
