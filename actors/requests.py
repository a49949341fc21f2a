"""What people ask of a guild's actor. Slash commands, the panel and the API all send these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from models.chat.messages import Failure
from models.guild.guild import Mode
from models.guild.status import GuildStatus, SettingView


@dataclass(frozen=True, slots=True)
class React:
    """With no message, it chooses one; from any enabled channel if that one is not."""

    channel_id: int | None = None
    message_id: int | None = None
    parent_id: int | None = None  # if the channel is a thread


@dataclass(frozen=True, slots=True)
class SpeakNow:
    channel_id: int | None = None


@dataclass(frozen=True, slots=True)
class SharePost:
    channel_id: int | None = None


@dataclass(frozen=True, slots=True)
class SetMood:
    mood: str


@dataclass(frozen=True, slots=True)
class Sleep:
    pass


@dataclass(frozen=True, slots=True)
class Wake:
    pass


@dataclass(frozen=True, slots=True)
class Pause:
    minutes: float


@dataclass(frozen=True, slots=True)
class Resume:
    pass


@dataclass(frozen=True, slots=True)
class ChangeSettings:
    values: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ResetSettings:
    keys: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class SetChannel:
    channel_id: int
    mode: Mode


@dataclass(frozen=True, slots=True)
class Forget:
    pass


@dataclass(frozen=True, slots=True)
class SetOptOut:
    member_id: int
    opted_out: bool


@dataclass(frozen=True, slots=True)
class Why:
    channel_id: int
    parent_id: int | None = None


@dataclass(frozen=True, slots=True)
class GetStatus:
    pass


@dataclass(frozen=True, slots=True)
class GetSettings:
    pass


@dataclass(frozen=True, slots=True)
class AwaitIdle:
    """Answered once no reaction or message is under way."""


Change = (
    SetMood
    | Sleep
    | Wake
    | Pause
    | Resume
    | ChangeSettings
    | ResetSettings
    | SetChannel
    | Forget
    | SetOptOut
)
Request = React | SpeakNow | SharePost | Change | Why | GetStatus | GetSettings | AwaitIdle


@dataclass(frozen=True, slots=True)
class Answer:
    text: str  # what was done, or why not
    refusal: str | None = None  # a short code, if it was not done
    status: GuildStatus | None = None  # for GetStatus
    settings: tuple[SettingView, ...] = ()  # for GetSettings

    @classmethod
    def refuse(cls, failure: Failure) -> "Answer":
        return cls(failure.detail, failure.reason)


Respond = Callable[[Answer], object]


@dataclass(frozen=True, slots=True)
class Ask:
    request: Request
    respond: Respond  # called on any thread, and must not block
