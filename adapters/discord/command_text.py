"""Status and settings, laid out for a Discord message."""

from typing import Any

from actors.requests import Answer
from adapters.discord.interactions import plain
from models.guild.status import SettingView
from models.moment import duration

_SOURCES = {"default": "default", "file": "from the host's file", "changed": "changed here"}
_SHOWN_IN_LIST, _SHOWN_ALONE = 80, 1500


def status(answer: Answer) -> str:
    report = answer.status
    assert report is not None
    channels = ", ".join(f"<#{each.id}> ({each.mode})" for each in report.channels)
    timers = ", ".join(
        f"{job.rpartition('_')[0].replace('_', ' ')} in {duration(seconds)}"
        for job, seconds in report.timers.items()
    )
    lines = [
        f"**{plain(report.persona)}** feels {report.mood} {report.mood_emoji}",
        plain(report.state_detail),
        "Shadow mode is on: it posts nothing." if report.shadow else "",
        f"**Channels:** {channels or 'none yet. Enable one with /guildmate channel.'}",
        f"**Budget:** {report.budget_left} of {report.chattiness} unprompted messages left",
        f"**Next:** {timers}",
    ]
    return "\n".join(filter(None, lines))


def settings(key: str | None, answer: Answer) -> str:
    if key is None:
        return "\n".join(_setting(view, _SHOWN_IN_LIST) for view in answer.settings)
    view = next(view for view in answer.settings if view.key == key)
    return f"{_setting(view, _SHOWN_ALONE)}\n{plain(view.description)}"


def _setting(view: SettingView, length: int) -> str:
    if view.key.endswith("channels") and view.value:
        shown = " ".join(f"<#{channel_id}>" for channel_id in view.value)
    elif view.key.endswith("channel") and view.value:
        shown = f"<#{view.value}>"
    else:
        text = " ".join(_spelled(view.value).split())
        shown = plain(text if len(text) <= length else f"{text[:length]}…")
    return f"`{view.key}`: {shown} *({_SOURCES[view.source]})*"


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        value = [f"{name}={about};" for name, about in value.items()]
    if isinstance(value, list):
        return " ".join(value) or "none"
    return "off" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
