"""Settings and the persona, laid out for a Discord message."""

from collections.abc import Mapping, Sequence
from typing import Any

from actors.requests import Answer
from adapters.discord.interactions import one_line, plain
from models.chat.names import answered_names
from models.guild.status import SettingView
from models.settings.describing import percent
from models.settings.persona import Persona

_SOURCES = {"default": "default", "file": "from the host's file", "changed": "changed here"}
_SHOWN_IN_LIST, _SHOWN_ALONE = 80, 1500
_ITEMS_IN_LIST = 8
_MENTIONS = {"channels": "#", "channel": "#", "members": "@", "roles": "@&"}  # by a key's last word


def settings(key: str | None, answer: Answer) -> str:
    if key is None:
        return "\n".join(_setting(view, alone=False) for view in answer.settings)
    view = next(view for view in answer.settings if view.key == key)
    return f"{_setting(view, alone=True)}\n{plain(view.description)}"


def character(persona: Persona) -> str:
    return f"**{plain(persona.name)}:** {_clipped(persona.description, _SHOWN_ALONE)}"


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


def _setting(view: SettingView, alone: bool) -> str:
    key, value, length = view.key, view.value, _SHOWN_ALONE if alone else _SHOWN_IN_LIST
    if value and (sign := _MENTIONS.get(key.rpartition("_")[2])) and not isinstance(value, bool):
        ids = value if isinstance(value, list) else [value]
        shown = _joined([f"<{sign}{each}>" for each in ids], " ", alone)
    elif key == "channel_settings" and value:
        shown = _joined([_own_values(*each) for each in value.items()], "; ", alone)
    elif key == "persona":
        shown = _clipped(f"{value['name']}: {value['description']}", length)
    elif key == "blocked_words" and value:
        shown = _clipped(", ".join(value), length)
    elif key.endswith("probability"):
        shown = percent(value)
    else:
        shown = _clipped(_spelled(value), length)
    return f"`{key}`: {shown} *({_SOURCES[view.source]})*"


def _own_values(channel_id: str, own: Mapping[str, Any]) -> str:
    rate, chattiness = own.get("reaction_probability"), own.get("chattiness")
    parts = [
        rate is not None and f"reaction rate {percent(rate)}",
        chattiness is not None and f"chattiness {chattiness}",
        own.get("persona") and f"the persona {plain(own['persona']['name'])}",
    ]
    listed = ", ".join(part for part in parts if part) or "the server's values"
    return f"<#{channel_id}> has {listed}"


def _joined(items: Sequence[str], separator: str, whole: bool) -> str:
    if whole or len(items) <= _ITEMS_IN_LIST:
        return separator.join(items)
    return f"{separator.join(items[:_ITEMS_IN_LIST])} and {len(items) - _ITEMS_IN_LIST} more"


def _clipped(text: str, length: int) -> str:
    return plain(one_line(text, length))


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        value = [f"{name}={about};" for name, about in value.items()]
    if isinstance(value, list):
        return " ".join(value) or "none"
    return "off" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
