"""Guilds and messages, as every adapter hands them in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

# An id, and for a webhook a name too: everyone on a bridge shares its id.
Speaker = tuple[int, str]


class Sender(Enum):
    PERSON = auto()
    SELF = auto()
    BOT = auto()
    WEBHOOK = auto()


@dataclass(frozen=True, slots=True)
class ChatMessage:
    id: int
    channel_id: int
    author_id: int
    author: str
    text: str  # with mentions and custom emoji made readable
    time: float
    sender: Sender = Sender.PERSON
    parent_id: int | None = None  # the channel or forum that a thread belongs to
    mentions_me: bool = False
    mentions_others: bool = False
    quoted: "ChatMessage | None" = None  # what it is a Reply to
    reacted: bool = False  # it already bears a reaction of ours

    @property
    def speaker(self) -> Speaker:
        return self.author_id, self.author if self.sender is Sender.WEBHOOK else ""


@dataclass(frozen=True, slots=True)
class Presence:
    member_id: int
    online: bool
    activity: str | None  # such as "playing Celeste"


@dataclass(frozen=True, slots=True)
class ChannelInfo:
    name: str
    forum: bool = False  # holds posts, and takes no messages itself


@dataclass(frozen=True, slots=True)
class GuildInfo:
    id: int
    name: str
    bot_name: str
    channels: Mapping[int, ChannelInfo]
    emoji: Mapping[str, int] = field(default_factory=dict)  # custom emoji it may use, by name


@dataclass(frozen=True, slots=True)
class Failure:
    """Why something was not done."""

    reason: str  # a short code, for logs and metrics
    detail: str  # a sentence, for people
    fault: bool = False  # something went wrong, as opposed to a choice not to act
    code: int | None = None  # Discord's error code
