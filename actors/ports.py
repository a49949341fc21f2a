"""What a guild's actor needs from outside. No method blocks; callbacks come on any thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from models.chat.messages import ChatMessage, Failure
from models.settings.guild_settings import SettingsFile
from models.speaking.posts import Post

Use = Literal["react", "send", "read"]


class Place(NamedTuple):
    guild_id: int
    channel_id: int


class Chat(Protocol):
    def obstacle(self, place: Place, use: Use) -> Failure | None:
        """What is known to be in the way, so that no model time or request is wasted."""

    def react(
        self, place: Place, message_id: int, emoji: str, done: Callable[[Failure | None], object]
    ) -> None: ...

    def send(
        self, place: Place, text: str, reply_to: int | None, done: Callable[[int | Failure], object]
    ) -> None:
        """Pings nobody. `done` gets the new message's id."""

    def history(
        self, place: Place, limit: int, done: Callable[[tuple[ChatMessage, ...] | Failure], object]
    ) -> None:
        """The newest `limit` messages."""

    def fetch(
        self, place: Place, message_id: int, done: Callable[[tuple[ChatMessage] | Failure], object]
    ) -> None: ...

    def link(self, place: Place, message_id: int) -> str:
        """An address that leads a member to the message."""

    def typing(self, place: Place, active: bool) -> None: ...

    def rename(self, guild_id: int, nickname: str | None) -> None: ...


class Store(Protocol):
    def load(self, guild_id: int) -> str | None:
        """The state that was last handed to `save`, as JSON."""

    def save(
        self, guild_id: int, state: str, done: Callable[[Failure | None], object] | None = None
    ) -> None:
        """`done` is called once the state is on disk, or could not be put there."""


@dataclass(frozen=True, slots=True)
class Venue:
    """Where a guild lives: on Discord, in the sandbox or in a replay."""

    chat: Chat
    store: Store
    file: SettingsFile = field(default_factory=SettingsFile)
    feed: Callable[[str], Sequence[Post] | None] = lambda name: None  # None until first read
    log_text: bool = False
    seed: int | None = None
