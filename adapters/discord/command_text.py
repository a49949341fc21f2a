"""Status and settings, laid out for a Discord message."""

from typing import Any

from actors.requests import Answer
from adapters.discord.interactions import plain
from models.chat.names import answered_names
from models.guild.status import SettingView
from models.moment import duration
from models.settings.persona import Persona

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
    view = view_of(key, answer)
    return f"{_setting(view, _SHOWN_ALONE)}\n{plain(view.description)}"


def view_of(key: str, answer: Answer) -> SettingView:
    return next(view for view in answer.settings if view.key == key)


def persona(account_name: str, answer: Answer) -> str:
    view = view_of("persona", answer)
    lines = voice(Persona.model_validate(view.value), account_name)
    return "\n".join([_setting(view, _SHOWN_ALONE), *lines])


def voice(persona: Persona, account_name: str) -> list[str]:
    names = ", ".join(answered_names(persona, account_name))
    return [
        f"**Answers to:** {plain(names) or 'no name, only mentions'}",
        f"**Examples:** {len(persona.examples) or 'none'}",
        *(
            f"- {_clipped(' => '.join(filter(None, example)), _SHOWN_IN_LIST)}"
            for example in persona.examples
        ),
    ]


def _setting(view: SettingView, length: int) -> str:
    if view.key.endswith("channels") and view.value:
        shown = " ".join(f"<#{channel_id}>" for channel_id in view.value)
    elif view.key.endswith("channel") and view.value:
        shown = f"<#{view.value}>"
    elif view.key == "persona":
        shown = _clipped(f"{view.value['name']}: {view.value['description']}", length)
    elif view.key == "blocked_words" and view.value:
        shown = _clipped(", ".join(view.value), length)
    else:
        shown = _clipped(_spelled(view.value), length)
    return f"`{view.key}`: {shown} *({_SOURCES[view.source]})*"


def _clipped(text: str, length: int) -> str:
    text = " ".join(text.split())
    return plain(text if len(text) <= length else f"{text[:length]}…")


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        value = [f"{name}={about};" for name, about in value.items()]
    if isinstance(value, list):
        return " ".join(value) or "none"
    return "off" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
