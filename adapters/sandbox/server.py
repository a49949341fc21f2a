"""One guild with one channel, on the real actors and model."""

import itertools
import time
import zlib
from collections.abc import Callable
from typing import Any

from actors.events import ChannelGone, MessagePosted
from actors.note_requests import DeleteNotes, ListNotes
from actors.outcomes import GuildKind
from actors.ports import GuildPorts, Place, Store
from actors.requests import Answer, AwaitIdle, ChangeSettings, GetStatus
from adapters.actor_system import ActorSystem
from adapters.in_memory.chat import KEPT_MESSAGES, MemoryChat
from adapters.in_memory.store import MemoryStore
from adapters.subscribers import Subscribers
from models.chat.messages import ChannelInfo, ChatMessage, GuildInfo
from models.chat.pictures import with_pictures
from models.guild.state import GuildState
from models.pictures.picture import Picture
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
    """Takes the operator's [defaults], such as the persona. Without a store it keeps nothing."""

    def __init__(
        self,
        actors: ActorSystem,
        subscribers: Subscribers,
        file: SettingsFile,
        kind: GuildKind,
        store: Store | None = None,
    ) -> None:
        self.guild_id, store = _GUILD_ID, store or MemoryStore()
        file = SettingsFile(file.defaults, {_GUILD_ID: _SETTINGS}, (), file.context_tokens)
        saved = GuildState.from_stored(store.load(_GUILD_ID)).settings
        self.chat = MemoryChat(actors.clock, file.resolve(_GUILD_ID, saved).persona.name)
        self.on_post: Callable[[ChatMessage], object] = lambda message: None
        self._actors = actors
        self._ids = itertools.count(time.time_ns() // 1000)  # stored notes hold earlier runs' ids
        self._ports = GuildPorts(kind, self.chat, store, subscribers.publish, file)
        if kind is GuildKind.SANDBOX:
            self.open()

    def open(self) -> None:
        """Safe to repeat. A playground has no actor until someone uses it."""
        if self._actors.guilds.summary(_GUILD_ID) is None:
            channels = {_CHANNEL_ID: ChannelInfo("general")}
            info = GuildInfo(_GUILD_ID, "Sandbox", self.chat.bot_name, channels)
            self._actors.guilds.admit(info, self._ports)

    async def bot_name(self) -> str:
        """The present persona's, under which the bot's next lines are then posted."""
        if status := (await self._actors.ask(_GUILD_ID, GetStatus())).status:
            self.chat.bot_name = status.persona
        return self.chat.bot_name

    def clear_chat(self) -> None:
        self.chat.clear()
        self._actors.guilds.route(_GUILD_ID, ChannelGone(_CHANNEL_ID))

    async def add_picture(self, data: bytes) -> Picture:
        """For `post`. Pictures are switched on only now, as that fetches their model."""
        await self._actors.ask(_GUILD_ID, ChangeSettings({"pictures": True}))
        picture = Picture(str(next(self._ids)))
        self.chat.files.put(picture.key, data)
        return picture

    def post(
        self,
        author: str,
        text: str,
        mention: bool = False,
        echo: bool = True,
        picture: Picture | None = None,
    ) -> None:
        """Without `echo`, `on_post` is not told: whoever typed the line can see it already."""
        message = ChatMessage(
            id=next(self._ids),
            channel_id=_CHANNEL_ID,
            author_id=_member_id(author),
            author=author,
            text=text.strip()[:MAX_MESSAGE_CHARACTERS],
            time=self._actors.clock.now(),
            mentions_me=mention,
        )
        if picture:
            message = with_pictures(message, (picture,))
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

    async def own_notes(self) -> Answer:
        return await self._actors.ask(_GUILD_ID, ListNotes(_member_id(USER)))

    async def delete_own_note(self, note_id: int | None) -> Answer:
        """None is all of them."""
        return await self._actors.ask(_GUILD_ID, DeleteNotes(_member_id(USER), note_id))


def _member_id(name: str) -> int:
    return zlib.crc32(name.encode())
