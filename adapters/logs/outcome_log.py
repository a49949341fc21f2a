"""The guilds' outcomes as the log events that docs/log-events.md describes."""

from collections.abc import Collection
from typing import Literal, NamedTuple, assert_never

import structlog

from actors import outcomes
from actors.outcomes import GuildKind, GuildOutcome, Outcome
from adapters.subscribers import News
from models.speaking.decision import Action, Decision
from models.why_not import Failure, WhyNot

PEOPLES_TEXT = ("heard", "text")

Fields = dict[str, object]


class LogEvent(NamedTuple):
    level: Literal["info", "warning", "error"]
    event: str
    fields: Fields


class OutcomeLog:
    """A subscriber. It leaves out the fields named in `hidden`."""

    def __init__(self, hidden: Collection[str]) -> None:
        self._hidden = hidden
        self._log = structlog.get_logger().bind(is_outcome=True)

    def __call__(self, news: News) -> None:
        if not isinstance(news, GuildOutcome):
            return
        level, event, fields = log_event(news.outcome)
        # What is tried in the playground is not Discord's traffic, though its faults are ours.
        if news.guild_kind is not GuildKind.PLAYGROUND or level != "info":
            shown = {name: value for name, value in fields.items() if name not in self._hidden}
            getattr(self._log, level)(event, guild_id=str(news.guild_id), **shown)


def log_event(outcome: Outcome) -> LogEvent:
    level, event, fields = _describe(outcome)
    return LogEvent(level, event, {name: each for name, each in fields.items() if each is not None})


def kind_of(decision: Decision) -> str:
    return "reaction" if decision.action is Action.REACT else "message"


def _describe(outcome: Outcome) -> LogEvent:
    fields: Fields
    match outcome:
        case outcomes.Decided(decision_id, decision):
            heard = decision.message.text or None if decision.message else None
            fields = _about(decision, decision_id) | {"detail": decision.detail, "heard": heard}
            return LogEvent("info", "decision", fields)
        case outcomes.Reacted():
            candidates = [[each.emoji, round(each.score, 3)] for each in outcome.candidates]
            fields = _delivered(outcome) | {"emoji": outcome.emoji, "candidates": candidates}
            return LogEvent("info", "reaction.added", fields)
        case outcomes.Posted():
            fields = _delivered(outcome) | {"sent_id": str(outcome.sent_id), "text": outcome.text}
            return LogEvent("info", "message.sent", fields)
        case outcomes.NotDone(decision, why, decision_id, seconds):
            fields = _about(decision, decision_id, seconds) | _because(why)
            if isinstance(why, Failure):
                return LogEvent("error", f"{kind_of(decision)}.failed", fields)
            return LogEvent("info", f"{kind_of(decision)}.skipped", fields)
        case outcomes.Alerted(channel_id, message_id, why_not, shadow):
            fields = _ids(channel_id, message_id)
            if why_not:
                return LogEvent("error", "alert.failed", fields | _because(why_not))
            return LogEvent("info", "alert.sent", fields | {"shadow": shadow})
        case outcomes.MessageRemoved(channel_id, message_id, why_not, shadow):
            fields = _ids(channel_id, message_id)
            if why_not:
                return LogEvent("error", "removal.failed", fields | _because(why_not))
            return LogEvent("info", "message.removed", fields | {"shadow": shadow or None})
        case outcomes.PictureNotSeen(channel_id, message_id, why):
            fields = _ids(channel_id, message_id)
            return LogEvent("warning", "picture.unseen", fields | _because(why))
        case outcomes.EmojiRefused(emoji, code):
            return LogEvent("warning", "emoji.refused", {"emoji": emoji, "code": code})
        case outcomes.MoodChanged(mood):
            return LogEvent("info", "mood.changed", {"mood": mood})
        case outcomes.GuildChanged(request_name):
            return LogEvent("info", "guild.changed", {"reason": request_name})
        case outcomes.FloodSkimmed(count):
            return LogEvent("info", "flood.skimmed", {"count": count})
        case _:
            assert_never(outcome)


def _ids(channel_id: int, message_id: int) -> Fields:
    return {"channel_id": str(channel_id), "message_id": str(message_id)}


def _about(decision: Decision, decision_id: str | None, seconds: float | None = None) -> Fields:
    return {
        "decision_id": decision_id,
        "latency_ms": None if seconds is None else round(seconds * 1000, 1),
        "trigger": decision.trigger,
        "action": decision.action,
        "reason": decision.reason,
        "channel_id": None if decision.channel_id is None else str(decision.channel_id),
        "message_id": str(decision.message.id) if decision.message else None,
    }


def _delivered(outcome: outcomes.Reacted | outcomes.Posted) -> Fields:
    about = _about(outcome.decision, outcome.decision_id, outcome.seconds)
    return about | {"shadow": outcome.shadow or None}


def _because(why: WhyNot) -> Fields:
    code = why.code if isinstance(why, Failure) else None
    return {"reason": why.reason, "detail": why.detail, "code": code}
