"""What a guild reports about itself."""

from dataclasses import dataclass
from typing import Any, Literal

from models.guild.guild import Mode
from models.settings.guild_settings import Source


@dataclass(frozen=True, slots=True)
class ChannelStatus:
    id: int
    name: str
    mode: Mode


@dataclass(frozen=True, slots=True)
class GuildStatus:
    id: int
    name: str
    persona: str
    mood: str
    mood_emoji: str
    state: Literal["awake", "asleep", "paused"]
    state_detail: str
    shadow: bool
    channels: tuple[ChannelStatus, ...]  # the enabled ones
    chattiness: int
    budget_left: int
    timers: dict[str, float]  # seconds to go, by job id
    activity: dict[str, tuple[int, ...]]  # heard, reacted and spoke, for each of 24 hours


@dataclass(frozen=True, slots=True)
class SettingView:
    key: str
    value: Any  # in its JSON form
    source: Source
    description: str
