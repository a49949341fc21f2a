"""What a guild reports about itself."""

from dataclasses import dataclass
from typing import Any, Literal

from models.guild.modes import Mode
from models.settings.guild_settings import Source


@dataclass(frozen=True, slots=True)
class ChannelStatus:
    id: int
    name: str
    mode: Mode
    paused_for: float = 0  # seconds to go, of a pause of this channel alone
    shushed_for: float = 0  # after /shush or a thumbs down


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
class ChannelStats:
    id: int
    name: str
    said: int  # messages, asked for or not
    unprompted: int  # of those
    answered: int  # of those said: a member replied or went on talking with it
    ignored: int  # of those said: nobody did
    reactions: int
    thumbs_up: int
    thumbs_down: int


@dataclass(frozen=True, slots=True)
class GuildStats:
    days: int  # how far back the counts go
    channels: tuple[ChannelStats, ...]
    favourite_emoji: tuple[tuple[str, int], ...]  # the members', most used first


@dataclass(frozen=True, slots=True)
class SettingView:
    key: str
    value: Any  # in its JSON form
    source: Source
    description: str
