"""Turns what the guilds publish into the rows that are stored, and leaves out what is personal."""

from typing import Any

from actors import outcomes
from actors.outcomes import GuildOutcome
from adapters.logs.outcome_log import log_event
from adapters.panel.decision_words import change_in_words
from adapters.storage.decisions import Kind, Row
from adapters.subscribers import HostNotice, News
from models.moment import HOUR
from models.recent import Recent
from models.speaking.decision import Action, Decision, Trigger
from models.why_not import Failure

MICROSECONDS = 1_000_000

_MAX_UNDER_WAY = 10_000
_MAX_THREADS = 2000
# Their details pass on another program's words, which may quote a message.
_QUOTING = ("model_error",)
# Rows outlast their messages and go into backups, so none says who spoke of suicide or self-harm.
_DANGER, _IN_PLACE_OF_DANGER = "danger", "not_its_place"


class RowMaker:
    """Not safe for two threads at once."""

    def __init__(self) -> None:
        self._last_id = 0
        self._under_way: Recent[tuple[int, str], Row] = Recent(_MAX_UNDER_WAY)
        self._parents: Recent[int, int] = Recent(_MAX_THREADS)  # only decisions tell of them
        self._hour = 0.0
        self._idle_this_hour: set[int] = set()

    def row(self, news: News, now: float) -> Row | None:
        self._last_id = max(self._last_id + 1, int(now * MICROSECONDS))
        row = self._notice(news) if isinstance(news, HostNotice) else self._outcome(news)
        return None if row and row.kind is Kind.IDLE and self._is_repeat(row, now) else row

    def forget(self, guild_id: int) -> None:
        self._under_way.remove_where(lambda row: row.guild_id == guild_id)

    def _notice(self, notice: HostNotice) -> Row:
        """Without its detail, which may be an exception's words."""
        kind = Kind.CHANGED if notice.level == "info" else Kind.FAILED
        event = notice.event
        return Row(notice.guild_id or 0, kind, self._last_id, event, notice.level, event)

    def _outcome(self, news: GuildOutcome) -> Row | None:
        outcome = news.outcome
        level, event, logged = log_event(outcome)
        fields: dict[str, Any] = logged
        decision: Decision | None = getattr(outcome, "decision", None)
        reason = fields.get("reason", event)
        points_to_help = decision and decision.fixed_text and decision.reason == _DANGER
        if points_to_help or (reason == _DANGER and not decision):
            return None
        if reason == _DANGER:
            reason = _IN_PLACE_OF_DANGER
        row = Row(
            news.guild_id,
            _kind(outcome, level),
            self._last_id,
            event,
            level,
            reason if decision else event,
            "" if reason in _QUOTING else fields.get("detail", ""),
            fields.get("trigger"),
            fields.get("action"),
            *self._place(_id(fields, "channel_id"), decision),
            _id(fields, "message_id"),
            _id(fields, "sent_id"),
            fields.get("emoji"),
            fields.get("latency_ms"),
            bool(fields.get("shadow")),
        )
        if isinstance(outcome, outcomes.GuildChanged):
            return row._replace(detail=change_in_words(outcome.request_name))
        if isinstance(outcome, outcomes.MoodChanged):
            return row._replace(detail=f"The bot now feels {outcome.mood}.")
        key = news.guild_id, fields.get("decision_id", "")
        if row.kind is Kind.UNDER_WAY:
            self._under_way.put(key, row)
        elif row.latency_ms is not None:
            begun = self._under_way.pop(key, None)  # which is gone if the guild has forgotten it
            return begun and row._replace(id=begun.id, detail=row.detail or begun.detail)
        return row

    def _place(
        self, channel_id: int | None, decision: Decision | None
    ) -> tuple[int | None, int | None]:
        """The channel, and the thread in it."""
        if channel_id and decision and decision.parent_id:
            self._parents.put(channel_id, decision.parent_id)
        parent_id = self._parents.get(channel_id or 0)
        return (parent_id, channel_id) if parent_id else (channel_id, None)

    def _is_repeat(self, row: Row, now: float) -> bool:
        """An idle guild's timers say the same all day, and once an hour is enough to store it."""
        if now // HOUR != self._hour:
            self._hour, self._idle_this_hour = now // HOUR, set()
        key = hash((row.guild_id, row.action, row.reason))
        is_repeat = key in self._idle_this_hour
        self._idle_this_hour.add(key)
        return is_repeat


def _id(fields: dict[str, Any], name: str) -> int | None:
    return int(fields[name]) if name in fields else None


def _kind(outcome: outcomes.Outcome, level: str) -> Kind:
    match outcome:
        case outcomes.Decided(decision=decision) if decision.action is Action.NONE:
            return _kind_of_silence(decision, decision.addressed)
        case outcomes.Decided():
            return Kind.UNDER_WAY
        case outcomes.Reacted():
            return Kind.REACTED
        case outcomes.Posted():
            return Kind.SPOKE
        case outcomes.NotDone(decision=decision, why=why) if not isinstance(why, Failure):
            return _kind_of_silence(decision, decision.action is not Action.REACT)
        case outcomes.Alerted(why_not=None):
            return Kind.HELD_BACK
        case outcomes.MoodChanged():
            return Kind.IDLE
        case outcomes.FloodSkimmed():
            return Kind.PASSED_OVER
        case _:
            return Kind.CHANGED if level == "info" else Kind.FAILED


def _kind_of_silence(decision: Decision, was_due: bool) -> Kind:
    if was_due or decision.trigger is Trigger.MANUAL:
        return Kind.HELD_BACK
    return Kind.PASSED_OVER if decision.message else Kind.IDLE
