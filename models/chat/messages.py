"""Guilds and messages, as every adapter hands them in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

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
    time: float  # on the actors' clock
    sender: Sender = Sender.PERSON
    parent_id: int | None = None  # the channel or forum that a thread belongs to
    mentions_me: bool = False
    mentions_others: bool = False
    quoted: "ChatMessage | None" = None  # what it is a Reply to
    reacted: bool = False  # it already bears a reaction of ours
    quote_changed: bool = False  # what it is a Reply to has since been deleted or edited
    thread_created: float = 0  # on the actors' clock
    clock_offset: float = 0  # by how much the chat's own clock led the actors'

    @property
    def chat_time(self) -> float:
        """For comparing with stored times: the host's clock may slip, and Discord's does not."""
        return self.time + self.clock_offset

    @property
    def text_hash(self) -> int:
        return hash(self.text)

    @property
    def source(self) -> "Source":
        return Source(
            self.id, self.channel_id, self.parent_id, self.author_id, self.time, self.text_hash
        )

    @property
    def speaker(self) -> Speaker:
        return self.author_id, self.author if self.sender is Sender.WEBHOOK else ""


class Source(NamedTuple):
    """A message without its words: enough to tell whether an erasure covers it."""

    id: int
    channel_id: int
    parent_id: int | None
    author_id: int
    time: float
    text_hash: int


@dataclass(frozen=True, slots=True)
class Presence:
    member_id: int
    online: bool
    activity: str | None  # such as "playing Celeste"


@dataclass(frozen=True, slots=True)
class ChannelInfo:
    name: str
    forum: bool = False  # holds posts, and takes no messages itself
    visible: bool = True  # to the bot


@dataclass(frozen=True, slots=True)
class GuildInfo:
    id: int
    name: str
    bot_name: str
    channels: Mapping[int, ChannelInfo]
    emoji: Mapping[str, int] = field(default_factory=dict)  # custom emoji it may use, by name
