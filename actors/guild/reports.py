"""Requests that only read: status, settings and /why."""

from typing import get_args

from actors.guild.context import GuildContext
from actors.guild.outcomes import LastDecision, LastKind, Outcomes
from actors.requests import Answer, Why
from actors.runtime.timers import Timers
from models.chat import consent
from models.guild.activity import Count
from models.guild.modes import Mode
from models.guild.quiet_times import seconds_left
from models.guild.status import ChannelStatus, GuildStatus, SettingView
from models.moment import counted, duration
from models.settings.guild_settings import GuildSettings
from models.speaking import restraint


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
        state_detail=inactive.detail if inactive else "The bot is awake.",
        shadow=guild.settings.shadow,
        channels=tuple(
            ChannelStatus(
                id_,
                guild.info.channels[id_].name,
                mode,
                seconds_left(guild.state.channels_paused_until, moment.wall, id_),
                max(
                    seconds_left(ends, moment.wall, id_)
                    for ends in (guild.state.shushed_until, guild.state.backed_off_until)
                ),
            )
            for id_, mode in guild.modes.items()
        ),
        chattiness=guild.settings.chattiness,
        budget_left=restraint.budget(guild).left(moment.now),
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


def stats(outcomes: Outcomes) -> Answer:
    report = outcomes.stats.report()
    return Answer(f"These counts cover the last {report.days} days.", stats=report)


def why(context: GuildContext, outcomes: Outcomes, request: Why) -> Answer:
    """What holds the bot back just now, and then what it last did here, newest first."""
    guild, moment = context.guild, context.clock.moment()
    channel_id, parent_id = request.channel_id, request.parent_id
    mode, lines = guild.mode(channel_id, parent_id), []
    if unread := consent.against_asker(guild, request.member_id or 0, request.role_ids):
        lines.append(unread.detail)
    lines += [each.detail for each in guild.inactive_reasons(moment, parent_id or channel_id)]
    if mode is not Mode.FULL:
        not_enabled = "This channel is not enabled, so" if mode is Mode.OFF else "In this channel"
        lines.append(f"{not_enabled} the bot {mode.in_words}.")
    if hushed := restraint.asked_to_hush(guild, channel_id, parent_id, moment.wall):
        lines.append(hushed.detail)
    kinds: tuple[LastKind, ...] = ("silence", "message") if guild.is_direct else get_args(LastKind)
    found = [(last, kind) for kind in kinds if (last := outcomes.last.get((channel_id, kind)))]
    for last, kind in sorted(found, key=lambda each: -each[0].time):
        ago = moment.now - last.time
        when = "Just now" if ago < 1 else f"{duration(ago)} ago"
        lines.append(f"{when}, the bot {_what_happened(last, kind)}")
    if not found:
        lines.append("The bot has had nothing to decide here since it started.")
    if guild.settings.shadow:
        lines.append("Shadow mode is on, so the bot only pretends to post.")
    budget = restraint.budget(guild, parent_id or channel_id)
    if mode.talks and budget.size:
        lines.append(
            f"The bot may speak without being asked {counted(budget.size, 'time')} in any 24 "
            f"hours, and has {budget.left(moment.now)} of {budget.size} left."
        )
    return Answer("\n".join(lines))


def _what_happened(last: LastDecision, kind: LastKind) -> str:
    if kind == "silence":
        return f"stayed quiet. {last.detail}"
    if last.why_not:
        missed = (
            "did not react to a message" if kind == "reaction" else "meant to speak but did not"
        )
        return f"{missed}. {last.why_not.detail}"
    return f"{'reacted to a message' if kind == 'reaction' else 'spoke'}. {last.detail}"
