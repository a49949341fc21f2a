"""One guild with one channel, on the real actors and model."""

import itertools
import zlib
from collections.abc import Callable
from typing import Any

from actors.events import MessagePosted
from actors.outcomes import GuildKind
from actors.ports import GuildPorts, Place
from actors.requests import AwaitIdle
from adapters.actor_system import ActorSystem
from adapters.in_memory.chat import KEPT_MESSAGES, MemoryChat
from adapters.in_memory.store import MemoryStore
from adapters.subscribers import Subscribers
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo
from models.settings.guild_settings import SettingsFile

_GUILD_ID = 1
_CHANNEL_ID = 2
USER = "you"
MAX_MESSAGE_CHARACTERS = 4000  # Discord's own limit

# Someone who is trying it out wants to see every pick, at any hour.
_SETTINGS = {
    "channels": [_CHANNEL_ID],
    "reaction_probability": 1,
    "replies_per_minute": 60,
    "sleep_hours": None,
    "shadow": False,
    "feeds": [],
}


class Sandbox:
    """Takes the operator's [defaults], such as the persona. Nothing in it is stored."""

    def __init__(
        self, actors: ActorSystem, subscribers: Subscribers, file: SettingsFile, kind: GuildKind
    ) -> None:
        self.guild_id = _GUILD_ID
        file = SettingsFile(file.defaults, {_GUILD_ID: _SETTINGS}, (), file.context_tokens)
        self.bot_name = file.resolve(_GUILD_ID, {}).persona.name
        self.chat = MemoryChat(actors.clock, self.bot_name)
        self.on_post: Callable[[ChatMessage], object] = lambda message: None
        self._actors = actors
        self._ids = itertools.count(1)
        self._ports = GuildPorts(kind, self.chat, MemoryStore(), subscribers.publish, file)
        if kind is GuildKind.SANDBOX:
            self.open()

    def open(self) -> None:
        """Safe to repeat. A playground has no actor until someone uses it."""
        if self._actors.guilds.summary(_GUILD_ID) is None:
            channels = {_CHANNEL_ID: ChannelInfo("general")}
            info = GuildInfo(_GUILD_ID, "Sandbox", self.bot_name, channels)
            self._actors.guilds.admit(info, self._ports)

    def post(self, author: str, text: str, mention: bool = False, echo: bool = True) -> None:
        """Without `echo`, `on_post` is not told: whoever typed the line can see it already."""
        message = ChatMessage(
            id=next(self._ids),
            channel_id=_CHANNEL_ID,
            author_id=zlib.crc32(author.encode()),
            author=author,
            text=text.strip()[:MAX_MESSAGE_CHARACTERS],
            time=self._actors.clock.now(),
            mentions_me=mention,
        )
        self.chat.add(message)
        if echo:
            self.on_post(message)
        self._actors.guilds.route(_GUILD_ID, MessagePosted(message))

    def transcript(self) -> list[ChatMessage]:
        """Oldest first."""
        found: list[Any] = []
        self.chat.history(Place(_GUILD_ID, _CHANNEL_ID), KEPT_MESSAGES, found.append)
        return list(reversed(found[0]))

    async def settled(self, with_pieces: bool = True) -> None:
        """Returns once all that was posted has had its reaction and its answer."""
        await self._actors.ask(_GUILD_ID, AwaitIdle(with_pieces))
