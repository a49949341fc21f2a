"""Guilds and messages, as every adapter hands them in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from models.pictures.picture import Picture

# An id, and for a webhook a name too: everyone on a bridge shares its id.
Speaker = tuple[int, str]

DIRECT_MESSAGES = 0  # the id of the guild that holds every DM, each as a channel
UNSEEN = "you can't see it"  # among a message's extras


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
    text: str  # the author's own words, with tags made readable and the bot's mention removed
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
    extras: str = ""  # a short description of the rest, such as "[poll: Tea? Yes / No]"
    thread_title: str = ""
    mentioned: tuple[tuple[int, str], ...] = ()  # the ids and names of other members in `text`
    proxied: bool = False  # a webhook posted it for a member, under a name that they chose
    bridge_id: int = 0  # the webhook, once `author_id` stands for one speaker on it
    role_ids: tuple[int, ...] = ()  # its author's, where they are known
    in_private_thread: bool = False
    pictures: tuple[Picture, ...] = ()  # without those marked as spoilers

    @property
    def shown(self) -> str:
        """All that the chat model may see of it."""
        return f"{self.text} {self.extras}".strip() if self.extras else self.text

    @property
    def names(self) -> dict[int, str]:
        """What it calls members, by their ids."""
        by_own_name = self.sender is Sender.PERSON and not self.proxied
        return dict(self.mentioned) | ({self.author_id: self.author} if by_own_name else {})

    def without_words(self) -> "ChatMessage":
        return replace(
            self, text="", extras="", thread_title="", mentioned=(), quoted=None, pictures=()
        )

    def renamed(self, names: Mapping[int, str]) -> "ChatMessage":
        quoted, text = self.quoted and self.quoted.renamed(names), self.text
        author = self.author if self.proxied else names.get(self.author_id, self.author)
        mentioned = tuple((id_, names.get(id_, name)) for id_, name in self.mentioned)
        if (quoted, author, mentioned) == (self.quoted, self.author, self.mentioned):
            return self
        for (_, old), (_, new) in zip(self.mentioned, mentioned, strict=True):
            text = f"@{new}".join(re.split(rf"@{re.escape(old)}(?!\w)", text))
        return replace(self, author=author, text=text, mentioned=mentioned, quoted=quoted)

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
            self.id,
            self.channel_id,
            self.parent_id,
            self.author_id,
            self.time,
            self.text_hash,
            self.bridge_id,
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
    bridge_id: int = 0


def bare_mention(bot_name: str) -> str:
    """The text of a message that mentions the bot and has no other words."""
    return f"@{bot_name}"


@dataclass(frozen=True, slots=True)
class Presence:
    member_id: int
    online: bool
    activity: str | None  # such as "playing Celeste"
    activity_since: float | None = None  # on the actors' clock


@dataclass(frozen=True, slots=True)
class ChannelInfo:
    name: str
    forum: bool = False  # holds posts, and takes no messages itself
    visible: bool = True  # to the bot
    public: bool = True  # everyone in the server can see it
    lacking: tuple[str, ...] = ()  # names of the permissions that the bot needs and lacks there


@dataclass(frozen=True, slots=True)
class GuildInfo:
    id: int
    name: str
    bot_name: str
    channels: Mapping[int, ChannelInfo]
    emoji: Mapping[str, int] = field(default_factory=dict)  # custom emoji it may use, by name
