"""What lands in a guild's mailbox, apart from people's requests."""

from dataclasses import dataclass
from typing import Literal

from actors.requests import Ask
from models.chat.messages import ChatMessage, Failure, GuildInfo, Presence
from models.work import Result


@dataclass(frozen=True, slots=True)
class MessagePosted:
    message: ChatMessage


@dataclass(frozen=True, slots=True)
class MessageEdited:
    message: ChatMessage


@dataclass(frozen=True, slots=True)
class MessagesDeleted:
    channel_id: int
    message_ids: frozenset[int]


@dataclass(frozen=True, slots=True)
class ChannelDeleted:
    channel_id: int


@dataclass(frozen=True, slots=True)
class PresenceChanged:
    presence: Presence


@dataclass(frozen=True, slots=True)
class GuildUpdated:
    info: GuildInfo
    missed_events: bool = False  # after an outage or a new session


@dataclass(frozen=True, slots=True)
class StepDone:
    """The model or the chat has finished one step of an errand."""

    errand_id: str
    step: Literal["history", "model", "delivery"]
    outcome: Result | tuple[ChatMessage, ...] | int | Failure | None
    attempt: int = 0


GuildMessage = (
    MessagePosted
    | MessageEdited
    | MessagesDeleted
    | ChannelDeleted
    | PresenceChanged
    | GuildUpdated
    | StepDone
    | Ask
)
