"""Requests that only read: status, settings and /why."""

from typing import get_args

from actors.guild.context import GuildContext
from actors.guild.outcomes import NoteKind, Outcomes
from actors.requests import Answer, Why
from actors.runtime.timers import Timers
from models.guild.activity import Count
from models.guild.guild import Mode
from models.guild.status import ChannelStatus, GuildStatus, SettingView
from models.moment import duration
from models.settings.guild_settings import GuildSettings
from models.speaking import restraint
from models.speaking.decision import Action

_NOTES: dict[NoteKind, str] = {
    "silence": "Last silence",
    "message": "Last message",
    "reaction": "Last reaction check",
}


def status(context: GuildContext, outcomes: Outcomes, timers: Timers) -> Answer:
    guild, moment = context.guild, context.clock.moment()
    mood, inactive = guild.mood(moment.wall), guild.inactive_reason(moment)
    report = GuildStatus(
        id=guild.info.id,
        name=guild.info.name,
        persona=guild.settings.persona.name,
        mood=mood.name,
        mood_emoji=mood.emoji,
        state="awake"
        if inactive is None
        else "paused"
        if inactive.reason == "paused"
        else "asleep",
        state_detail=inactive.detail if inactive else "It is awake.",
        shadow=guild.settings.shadow,
        channels=tuple(
            ChannelStatus(id_, guild.info.channels[id_].name, mode)
            for id_, mode in guild.modes.items()
        ),
        chattiness=guild.settings.chattiness,
        budget_left=restraint.budget_left(guild, moment.now),
        timers={job: max(0, due - moment.now) for job, due in timers.due_times().items()},
        activity={kind: outcomes.activity.series(kind, moment.wall) for kind in get_args(Count)},
    )
    return Answer(report.state_detail, status=report)


def settings(context: GuildContext) -> Answer:
    guild = context.guild
    views = tuple(
        SettingView(
            key,
            value,
            guild.file.source(guild.info.id, guild.state.settings, key),
            GuildSettings.model_fields[key].description or "",
        )
        for key, value in guild.settings.model_dump(mode="json").items()
    )
    return Answer("", settings=views)


def why(context: GuildContext, outcomes: Outcomes, request: Why) -> Answer:
    guild, moment = context.guild, context.clock.moment()
    lines = []
    if inactive := guild.inactive_reason(moment):
        lines.append(inactive.detail)
    match guild.mode(request.channel_id, request.parent_id):
        case Mode.OFF:
            lines.append("This channel is not enabled: it answers a direct mention and no more.")
        case Mode.REACT_ONLY:
            lines.append("In this channel it only reacts, and answers a direct mention.")
    notes = [
        (outcomes.notes.get((request.channel_id, kind)), label) for kind, label in _NOTES.items()
    ]
    found = [(note, label) for note, label in notes if note]
    for note, label in sorted(found, key=lambda each: -each[0].time):
        rule = note.reason if note.action is Action.NONE else f"{note.action}, {note.reason}"
        when = f"{label}, {duration(moment.now - note.time)} ago (rule: {rule})"
        lines.append(f"{when}: {note.detail} {note.outcome}".rstrip())
    if not found:
        lines.append("It has had nothing to decide here since it started.")
    if guild.settings.shadow:
        lines.append("Shadow mode is on, so it posts nothing.")
    left, chattiness = restraint.budget_left(guild, moment.now), guild.settings.chattiness
    lines.append(f"Budget: {left} of {chattiness} unprompted messages left in these 24 hours.")
    return Answer("\n".join(lines))
