"""What a guild's actor needs from outside. No method blocks; callbacks come on any thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from actors.callbacks import Cancel, Done
from actors.lore_port import LoreStore
from actors.outcomes import GuildKind, GuildOutcome
from models.chat.messages import ChatMessage
from models.memory.notes import MemberNote, WhichNotes
from models.pictures.picture import Picture
from models.settings.guild_settings import SettingsFile
from models.speaking.posts import Post
from models.why_not import Failure, Refusal, WhyNot

Use = Literal["react", "send", "read"]

CALLED_BACK = Refusal("stopped", "The bot called that off before it reached Discord.")
# The request may have been carried out, so it must not be made again.
NO_ANSWER = Failure("no_answer", "Discord did not answer in time.")


class Place(NamedTuple):
    guild_id: int
    channel_id: int


class Chat(Protocol):
    """A post that is cancelled before it has left is answered with `CALLED_BACK`."""

    def now(self) -> float:
        """By the chat's own clock."""

    def obstacle(self, place: Place, use: Use) -> WhyNot | None:
        """What is known to be in the way, so that no model time or request is wasted."""

    def react(
        self, place: Place, message_id: int, emoji: str, done: Done[None]
    ) -> Cancel | None: ...

    def send(self, place: Place, text: str, reply_to: int | None, done: Done[int]) -> Cancel | None:
        """Pings nobody. `done` gets the new message's id."""

    def history(self, place: Place, limit: int, done: Done[tuple[ChatMessage, ...]]) -> None:
        """The newest `limit` messages."""

    def fetch(self, place: Place, message_id: int, done: Done[ChatMessage]) -> None: ...

    def delete(self, place: Place, message_id: int, done: Done[None]) -> Cancel | None:
        """One of the bot's own messages."""

    def picture(self, place: Place, message_id: int, picture: Picture, done: Done[bytes]) -> None:
        """The file, as untrusted as it was posted."""

    def link(self, place: Place, message_id: int) -> str:
        """An address that leads a member to the message."""

    def typing(self, place: Place, active: bool) -> None: ...

    def rename(self, guild_id: int, nickname: str | None, done: Done[None]) -> None: ...


class NoteStore(Protocol):
    """Calls take effect in the order that they are made in."""

    def load(self, guild_id: int, owner_id: int, done: Done[tuple[MemberNote, ...]]) -> None:
        """Oldest first."""

    def save(self, guild_id: int, notes: Sequence[MemberNote], done: Done[None]) -> None:
        """Each replaces any note with its id. If it fails, none is kept."""

    def erase(self, guild_id: int, which: WhichNotes, done: Done[int] | None = None) -> None:
        """`done` gets how many. If it fails it is tried again, and no later `load` finds them."""

    def count(self, guild_id: int, done: Done[int]) -> None: ...


class Store(Protocol):
    @property
    def notes(self) -> NoteStore: ...

    @property
    def lore(self) -> LoreStore: ...

    def load(self, guild_id: int) -> str | None:
        """The state that was last handed to `save`, as JSON."""

    def save(self, guild_id: int, state: str, done: Done[None] | None = None) -> None:
        """`done` is called once the state is on disk, or could not be put there."""


@dataclass(frozen=True, slots=True)
class GuildPorts:
    kind: GuildKind
    chat: Chat
    store: Store
    publish: Callable[[GuildOutcome], object]  # never raises
    file: SettingsFile = field(default_factory=SettingsFile)
    feed: Callable[[str], Sequence[Post] | None] = lambda name: None  # None until first read
    seed: int | None = None
    feed_error: Callable[[str], str | None] = lambda name: None  # why its last read failed
