"""What lands in a guild's mailbox, apart from people's requests."""

from dataclasses import dataclass

from actors.guild.tasks import StepDone
from actors.requests import Ask
from models.chat.messages import ChatMessage, GuildInfo, Presence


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
class ChannelGone:
    """It was deleted, or the bot lost sight of it."""

    channel_id: int
    deleted: bool = False


@dataclass(frozen=True, slots=True)
class ReactionChanged:
    """A person added a reaction to any message, or took one back."""

    channel_id: int
    message_id: int
    member_id: int
    emoji: str  # as `Chat.react` takes it
    added: bool = True
    on_own_message: bool = False  # the bot's; Discord tells this only when one is added
    by_moderator: bool = False  # they may delete others' messages there
    parent_id: int | None = None
    role_ids: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class MemberTyping:
    channel_id: int
    member_id: int


@dataclass(frozen=True, slots=True)
class PresenceChanged:
    presence: Presence


@dataclass(frozen=True, slots=True)
class GuildUpdated:
    info: GuildInfo


@dataclass(frozen=True, slots=True)
class EventsMissed:
    """An outage or a new session: deletions and edits may go, or have gone, unseen."""


GuildMessage = (
    MessagePosted
    | MessageEdited
    | MessagesDeleted
    | ChannelGone
    | ReactionChanged
    | MemberTyping
    | PresenceChanged
    | GuildUpdated
    | EventsMissed
    | StepDone
    | Ask
)
