"""One guild with one channel, on the real actors and model."""

import itertools
import zlib
from collections.abc import Callable
from typing import Any

from actors.events import MessagePosted
from actors.ports import Place, Venue
from actors.requests import AwaitIdle
from actors.supervisor import GuildAvailable
from adapters.actor_system import Core
from adapters.in_memory.chat import KEPT_MESSAGES, MemoryChat
from adapters.in_memory.store import MemoryStore
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo
from models.settings.guild_settings import SettingsFile

GUILD_ID = 1
CHANNEL_ID = 2
USER = "you"
MAX_MESSAGE_CHARACTERS = 4000  # Discord's own limit

# Someone who is trying it out wants to see every pick, at any hour.
_SETTINGS = {
    "channels": [CHANNEL_ID],
    "reaction_probability": 1,
    "replies_per_minute": 60,
    "sleep_hours": None,
    "shadow": False,
    "feeds": [],
}


class Sandbox:
    """Takes the operator's [defaults], such as the persona. Nothing in it is stored."""

    def __init__(self, core: Core, file: SettingsFile) -> None:
        file = SettingsFile(file.defaults, {GUILD_ID: _SETTINGS}, (), file.context_tokens)
        self.bot_name = file.resolve(GUILD_ID, {}).persona.name
        self.chat = MemoryChat(core.clock, self.bot_name)
        self.on_post: Callable[[ChatMessage], object] = lambda message: None
        self._core = core
        self._ids = itertools.count(1)
        info = GuildInfo(GUILD_ID, "Sandbox", self.bot_name, {CHANNEL_ID: ChannelInfo("general")})
        core.supervisor.tell(GuildAvailable(info, Venue(self.chat, MemoryStore(), file)))

    def post(self, author: str, text: str, mention: bool = False, echo: bool = True) -> None:
        """Without `echo`, `on_post` is not told: whoever typed the line can see it already."""
        message = ChatMessage(
            id=next(self._ids),
            channel_id=CHANNEL_ID,
            author_id=zlib.crc32(author.encode()),
            author=author,
            text=text.strip()[:MAX_MESSAGE_CHARACTERS],
            time=self._core.clock.now(),
            mentions_me=mention,
        )
        self.chat.add(message)
        if echo:
            self.on_post(message)
        self._core.supervisor.route(GUILD_ID, MessagePosted(message))

    def transcript(self) -> list[ChatMessage]:
        """Oldest first."""
        found: list[Any] = []
        self.chat.history(Place(GUILD_ID, CHANNEL_ID), KEPT_MESSAGES, found.append)
        return list(reversed(found[0]))

    async def settled(self) -> None:
        """Returns once all that was posted has had its reaction and its answer."""
        await self._core.ask(GUILD_ID, AwaitIdle())
