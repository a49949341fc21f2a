"""What people ask of a guild's actor. Slash commands, the panel and the API all send these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from actors.callbacks import Done
from actors.lore_requests import LoreListing, LoreRequest
from actors.note_requests import NoteRequest
from models.guild.modes import Mode
from models.guild.status import GuildStats, GuildStatus, SettingView
from models.memory.notes import MemberNote
from models.settings.liveliness import Liveliness
from models.why_not import WhyNot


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
    channel_id: int | None = None  # None is the whole server


@dataclass(frozen=True, slots=True)
class Resume:
    channel_id: int | None = None


@dataclass(frozen=True, slots=True)
class Shush:
    """Any member may ask for this, unless admins have the bot ignore them."""

    channel_id: int
    minutes: float
    parent_id: int | None = None
    member_id: int | None = None  # who asks
    role_ids: tuple[int, ...] = ()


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
class ChangeChannelSettings:
    channel_id: int
    values: Mapping[str, Any]  # fields of ChannelSettings; None follows the server again
    mode: Mode | None = None  # set too, unless a value is wrong


@dataclass(frozen=True, slots=True)
class SetLiveliness:
    liveliness: Liveliness


@dataclass(frozen=True, slots=True)
class SetIgnored:
    key: Literal["ignored_members", "ignored_roles"]
    id: int
    name: str  # only for the answer
    ignored: bool


@dataclass(frozen=True, slots=True)
class Forget:
    chat_time: float | None = None  # when it was asked, by the chat's clock, if that is known


@dataclass(frozen=True, slots=True)
class SetOptOut:
    member_id: int
    opted_out: bool
    chat_time: float | None = None


@dataclass(frozen=True, slots=True)
class Why:
    channel_id: int
    parent_id: int | None = None
    member_id: int | None = None  # who asks
    role_ids: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class CatchUp:
    """The adapter has checked that the member may read this channel's history."""

    member_id: int
    channel_id: int
    parent_id: int | None = None
    role_ids: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class GetStats:
    pass


@dataclass(frozen=True, slots=True)
class GetStatus:
    pass


@dataclass(frozen=True, slots=True)
class GetSettings:
    pass


@dataclass(frozen=True, slots=True)
class AwaitIdle:
    """Answered once no reaction or message is under way."""

    with_pieces: bool = True  # also waits for a thought that is being typed in pieces


ConsentChange = Forget | SetOptOut  # carried out even while the guild's actor is down
Adjustment = (
    SetMood
    | Sleep
    | Wake
    | Pause
    | Resume
    | Shush
    | ChangeSettings
    | ResetSettings
    | SetChannel
    | ChangeChannelSettings
    | SetLiveliness
    | SetIgnored
)
Change = ConsentChange | Adjustment
Report = Why | GetStatus | GetSettings | GetStats
Request = (
    React | SpeakNow | SharePost | CatchUp | Change | Report | NoteRequest | LoreRequest | AwaitIdle
)


@dataclass(frozen=True, slots=True)
class Answer:
    text: str  # what was done, or why not
    refusal: str | None = None  # a short code, if it was not done
    status: GuildStatus | None = None  # for GetStatus
    settings: tuple[SettingView, ...] = ()  # for GetSettings
    stats: GuildStats | None = None  # for GetStats
    notes: tuple[MemberNote, ...] = ()  # for ListNotes
    lore: LoreListing | None = None  # for ListLore
    shadow: bool = False  # it was only pretended

    @classmethod
    def refuse(cls, why: WhyNot) -> "Answer":
        return cls(why.detail, why.reason)


Respond = Callable[[Answer], object]


class Ask:
    """A request, and where its answer goes. `on_answer` runs on any thread, and must not block."""

    def __init__(self, request: Request, on_answer: Respond) -> None:
        self.request, self._on_answer = request, on_answer
        self.is_answered = False

    def respond(self, answer: Answer) -> None:
        """Only the first answer counts."""
        if not self.is_answered:
            self.is_answered = True
            self._on_answer(answer)

    def respond_once_stored(self, text: str) -> Done[None]:
        return lambda why_not: self.respond(Answer.refuse(why_not) if why_not else Answer(text))
