"""The decision engine: whether to speak, and why. It changes nothing and asks no model."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from models.chat.addressing import Addressed, aimed_at_someone_else
from models.chat.conversation import Conversation
from models.chat.members import LATELY, Member
from models.chat.messages import ChatMessage, Failure, Sender
from models.guild.guild import Guild
from models.guild.moods import MOODS, Mood
from models.moment import DAY, HOUR, MINUTE, Moment, duration
from models.reading.danger import is_danger, may_be_danger
from models.reading.reading import Reading
from models.speaking import care, restraint
from models.speaking.decision import Action, Decision, Trigger
from models.speaking.posts import Post
from models.speaking.topics import fresh_topic

JOIN_AFTER_MESSAGES = 5
JOIN_AFTER_TIME = 5 * MINUTE
STILL_CURRENT = 3 * MINUTE  # an older message is no longer something to join in on
QUIET_ENOUGH_TO_SHARE = 30 * MINUTE

_ADDRESSED = {
    Addressed.MENTION: "It was mentioned.",
    Addressed.REPLY: "Someone replied to its message.",
    Addressed.NAME: "Someone said its name.",
    Addressed.FOLLOW_UP: "Someone carried on from its last message.",
}


class Cue(NamedTuple):
    """What set off a check."""

    trigger: Trigger
    channel_id: int
    conversation: Conversation | None  # None outside the channels where it talks
    message: ChatMessage | None = None
    addressed: Addressed | None = None
    member: Member | None = None
    news: str = ""  # what that member has just done
    may_open: bool = False  # the speaking timer, as opposed to the conversation check
    post: Post | None = None
    reading: Reading = Reading()  # of the message


@dataclass(slots=True)
class _Check:
    cue: Cue
    guild: Guild
    conversation: Conversation
    mood: Mood
    target: ChatMessage | None  # the message that joining in would answer
    now: float
    rng: random.Random

    def join(self, reason: str, detail: str) -> Decision | None:
        cue, target = self.cue, self.target
        if target is None:
            return None
        return Decision(
            cue.trigger, Action.JOIN, reason, detail, cue.channel_id, target, target.author_id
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

    def decide(self, cue: Cue, moment: Moment, rng: random.Random) -> Decision:
        guild, conversation, now = self._guild, cue.conversation, moment.now
        urgent = self.is_urgent(cue, now)
        if hold := guild.hold(moment, urgent):
            return silence(cue, hold)
        if cue.addressed and (message := cue.message):
            if urgent:
                return self._answer_with_care(cue, message, cue.addressed, now)
            if refusal := restraint.against_reply(guild, conversation, message, now):
                return silence(cue, refusal)
            return Decision(
                cue.trigger,
                Action.REPLY,
                cue.addressed.value,
                _ADDRESSED[cue.addressed],
                cue.channel_id,
                message,
                message.author_id,
            )
        if conversation is None:
            return silence(cue, Failure("channel_not_enabled", "It does not talk here."))
        mood = MOODS[guild.state.mood]
        check = _Check(cue, guild, conversation, mood, _target(cue, conversation, now), now, rng)
        for rule in _RULES:
            if decision := rule(check):
                refusal = restraint.against_unprompted(
                    guild, conversation, now, ends_silence=_ends_silence(check)
                )
                return silence(cue, refusal) if refusal else decision
        return silence(cue, _nothing_to_say(check))

    def is_urgent(self, cue: Cue, now: float) -> bool:
        """Whether it is said to the bot by, or about, someone who may be in danger."""
        return bool(cue.addressed and cue.message and care.is_needed(self._guild, cue.message, now))

    def may_yet_join(self, conversation: Conversation, now: float) -> bool:
        """Whether a talk is lively enough for the conversation check to look at."""
        mood, missed = MOODS[self._guild.state.mood], conversation.since_spoke
        return (
            missed >= JOIN_AFTER_MESSAGES
            and now - conversation.last_heard <= STILL_CURRENT
            and (missed >= fomo_bar(mood) or conversation.momentum(now) >= momentum_bar(mood))
        )

    def _answer_with_care(
        self, cue: Cue, message: ChatMessage, addressed: Addressed, now: float
    ) -> Decision:
        guild = self._guild
        text = care.answer(guild, message, addressed, is_danger(cue.reading), now)
        if isinstance(text, Failure):
            return silence(cue, text)
        if not care.is_first_answer(guild, message, now) and (
            refusal := restraint.against_reply(guild, cue.conversation, message, now)
        ):
            return silence(cue, refusal)
        return Decision(
            cue.trigger,
            Action.REPLY,
            "danger",
            care.DETAIL,
            cue.channel_id,
            message,
            message.author_id,
            fixed_text=text,
        )


def silence(cue: Cue, why: Failure) -> Decision:
    return Decision(cue.trigger, Action.NONE, why.reason, why.detail, cue.channel_id, cue.message)


def _target(cue: Cue, conversation: Conversation, now: float) -> ChatMessage | None:
    message = cue.message
    if cue.trigger is Trigger.TIMER and conversation.since_spoke and conversation.messages:
        message = conversation.messages[-1]
    if (
        message is None
        or message.sender is Sender.SELF
        or _unfit_to_join(cue.reading)
        or now - message.time > STILL_CURRENT
        or aimed_at_someone_else(conversation, message)
    ):
        return None
    return message


def _unfit_to_join(reading: Reading) -> Failure | None:
    if reading.is_scam:
        return Failure("scam", "That message looks like spam or a scam.")
    if may_be_danger(reading):
        return Failure("danger", "That message may be too serious for small talk.")
    return None


def _has_kept_out(check: _Check) -> bool:
    conversation = check.conversation
    return (
        conversation.since_spoke >= JOIN_AFTER_MESSAGES
        and check.now - conversation.last_spoke >= JOIN_AFTER_TIME
    )


def _momentum(check: _Check) -> Decision | None:
    momentum, bar = check.conversation.momentum(check.now), momentum_bar(check.mood)
    if momentum >= bar and _has_kept_out(check) and check.rng.random() < check.mood.impulsiveness:
        return check.join(
            "momentum",
            f"The talk ran at {momentum:.1f} times its usual pace here; "
            f"feeling {check.mood.name}, it joins from {bar:.1f}.",
        )
    return None


def _engage(check: _Check) -> Decision | None:
    cue, member, now = check.cue, check.cue.member, check.now
    if (
        member is None
        or not check.guild.settings.engage_members
        or now - member.last_talked > LATELY
        or now - check.guild.state.engaged.get(member.id, -DAY) < DAY
        or check.rng.random() >= check.mood.sociability
    ):
        return None
    detail = "A member who talks here came online or started a game or song."
    return Decision(
        cue.trigger, Action.ENGAGE, "presence", detail, cue.channel_id, None, member.id, cue.news
    )


def _fomo(check: _Check) -> Decision | None:
    missed, bar = check.conversation.since_spoke, fomo_bar(check.mood)
    if missed >= bar and _has_kept_out(check):
        return check.join(
            "fomo",
            f"{missed} messages passed without it; feeling {check.mood.name}, it joins from {bar}.",
        )
    return None


def _ends_silence(check: _Check) -> bool:
    quiet = check.conversation.quiet_before
    return check.cue.trigger is Trigger.MESSAGE and quiet >= long_silence(check.mood)


def _break_silence(check: _Check) -> Decision | None:
    cue, conversation, mood = check.cue, check.conversation, check.mood
    if _ends_silence(check):
        quiet = duration(conversation.quiet_before)
        return check.join("break_silence", f"Someone spoke after {quiet} of silence.")
    silent = check.now - conversation.last_spoke
    if silent < long_silence(mood):
        return None
    if cue.trigger is Trigger.MESSAGE and check.rng.random() < mood.impulsiveness / 2:
        return check.join("break_silence", f"It had said nothing here for {duration(silent)}.")
    quiet_for = check.now - conversation.last_heard
    if (
        cue.may_open
        and quiet_for >= 2 * long_silence(mood)
        and check.rng.random() < mood.energy / 4
    ):
        return Decision(
            cue.trigger,
            Action.GENERAL,
            "break_silence",
            f"Nobody had written here for {duration(quiet_for)}.",
            cue.channel_id,
            subject=fresh_topic(check.guild.state.recent_topics, check.rng),
        )
    return None


def _share(check: _Check) -> Decision | None:
    cue, quiet = check.cue, check.now - check.conversation.last_heard
    if not cue.may_open or cue.post is None or quiet < QUIET_ENOUGH_TO_SHARE:
        return None
    detail = f"A feed had something new, and the channel had been quiet for {duration(quiet)}."
    return Decision(cue.trigger, Action.SHARE, "new_post", detail, cue.channel_id, post=cue.post)


def _nothing_to_say(check: _Check) -> Failure:
    conversation, mood = check.conversation, check.mood
    if check.cue.trigger is Trigger.PRESENCE:
        return Failure("no_greeting", "It greets a member once a day at most, and not every time.")
    if unfit := _unfit_to_join(check.cue.reading):
        return unfit
    if check.cue.message is not None and check.target is None:
        return Failure("meant_for_another", "That message was meant for someone else.")
    return Failure(
        "no_opening",
        f"It was not addressed and saw no opening: pace {conversation.momentum(check.now):.1f} "
        f"times the usual (joins from {momentum_bar(mood):.1f}), messages since it spoke "
        f"{conversation.since_spoke} (joins from {fomo_bar(mood)}), feeling {mood.name}.",
    )


_RULES: tuple[Callable[[_Check], Decision | None], ...] = (
    _momentum,
    _engage,
    _fomo,
    _break_silence,
    _share,
)
