"""/guildmate status and /guildmate stats, in sentences."""

from collections.abc import Mapping
from typing import Any

import discord

from actors.requests import Answer
from adapters.discord.interactions import plain
from adapters.discord.permission_text import missing_permissions
from models.guild.status import ChannelStats, ChannelStatus
from models.moment import counted, duration


def status(guild: discord.Guild | None, settings: Mapping[str, Any], answer: Answer) -> str:
    report = answer.status
    assert report is not None
    timers = _timers_that_can_act(settings) if report.state == "awake" else {}
    lines = [
        f"**{plain(report.persona)}** feels {report.mood} {report.mood_emoji}",
        plain(report.state_detail),
        "Shadow mode is on: the bot decides as usual, but posts nothing." if report.shadow else "",
        f"The bot has {report.budget_left} of {report.chattiness} unprompted messages left for "
        "these 24 hours. Answers do not count, nor do channels with a chattiness of their own.",
        *(
            f"In {duration(seconds)} the bot {does}."
            for job, seconds in report.timers.items()
            if (does := timers.get(job.removesuffix(f"_{report.id}")))
        ),
        "**Channels**",
        *map(_channel, report.channels),
        "Anywhere else, the bot only answers mentions."
        if report.channels
        else "None is chosen yet, so the bot only answers mentions. Run /guildmate setup.",
        *(missing_permissions(guild, each.id, each.mode) for each in report.channels),
    ]
    return "\n".join(filter(None, lines))


def stats(answer: Answer) -> str:
    report = answer.stats
    assert report is not None
    active = [c for c in report.channels if c.said or c.reactions or c.thumbs_up or c.thumbs_down]
    lines = [f"**The last {report.days} days**", *map(_counts, active)]
    if not active:
        lines.append("The bot has not spoken or reacted in that time.")
    if report.favourite_emoji:
        counts = ", ".join(f"{emoji} {count}" for emoji, count in report.favourite_emoji[:10])
        lines.append(f"Members' favourite reactions: {plain(counts)}")
    return "\n".join(lines)


def _timers_that_can_act(settings: Mapping[str, Any]) -> dict[str, str]:
    timers = {}
    if settings["scheduled_reaction_probability"]:
        timers["autonomous_reaction"] = "may react to an earlier message"
    own = (each.get("chattiness") for each in settings["channel_settings"].values())
    if (settings["chattiness"] or any(own)) and (settings["open_topics"] or settings["feeds"]):
        timers["autonomous_speaking"] = "may speak up by itself"
    return timers


def _channel(channel: ChannelStatus) -> str:
    line = f"- <#{channel.id}>: the bot {channel.mode.in_words}."
    if channel.paused_for:
        line += f" It is paused there for another {duration(channel.paused_for)}."
    if channel.shushed_for:
        left = duration(channel.shushed_for)
        line += f" After a /shush or a 👎, it will not speak unasked for {left}."
    return line


def _counts(channel: ChannelStats) -> str:
    said, reactions = counted(channel.said, "message"), counted(channel.reactions, "reaction")
    return (
        f"- <#{channel.id}>: the bot posted {said} ({channel.unprompted} unprompted) and added "
        f"{reactions}. Members answered {channel.answered} and ignored {channel.ignored}, "
        f"and gave {channel.thumbs_up} 👍 and {channel.thumbs_down} 👎."
    )
