"""A setting's value in words, for the answer to a change."""

from collections.abc import Iterable
from typing import Any

from models.chat.messages import GuildInfo
from models.settings.persona import Persona

_MAX_ITEMS, _MAX_CHARACTERS = 10, 120


def channel_name(info: GuildInfo, channel_id: int) -> str:
    channel = info.channels.get(channel_id)
    return f"#{channel.name}" if channel else f"channel {channel_id}"


def listed(items: Iterable[object]) -> str:
    words = list(map(str, items))
    if len(words) > _MAX_ITEMS:
        words[_MAX_ITEMS:] = [f"{len(words) - _MAX_ITEMS} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    return f"{share * 100:g}%"


def in_words(key: str, value: Any, info: GuildInfo) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if value is None:
        return "off"
    if isinstance(value, Persona):
        return f"{value.name} ({_clipped(value.description)})"
    if key.endswith("probability"):
        return percent(value)
    if key == "danger_alert_channel":
        return channel_name(info, value)
    if isinstance(value, tuple | dict):
        names = [channel_name(info, id_) for id_ in value] if "channel" in key else value
        return listed(names) or "empty"
    return f"{value:g}" if isinstance(value, float) else _clipped(str(value))


def _clipped(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]}…"
