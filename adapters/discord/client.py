"""The gateway: fills the actors' mailboxes with what happens on Discord."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import discord
import structlog

from actors import events
from actors.guild.actor import GuildActor
from actors.ports import Venue
from actors.supervisor import GuildAvailable, GuildRemoved
from adapters.actor_system import Core
from adapters.discord import payloads
from adapters.discord.payloads import Payload
from adapters.discord.traffic import Traffic
from adapters.storage.shard_claim import Shards
from adapters.storage.store import SqlStore
from models.chat.messages import ChatMessage, Sender

_WOKEN_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class Link:
    """What outlives any one connection."""

    core: Core
    venue: Venue
    store: SqlStore
    traffic: Traffic
    on_ready: Callable[[], object]
    before_identifying_again: Callable[[], Awaitable[None]]


class GatewayClient(discord.AutoShardedClient):
    def __init__(self, link: Link, intents: discord.Intents, **sharding: Any) -> None:
        super().__init__(
            intents=intents,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            chunk_guilds_at_startup=False,
            member_cache_flags=discord.MemberCacheFlags.none(),
            max_ratelimit_timeout=30,
            guild_ready_timeout=1,
            http_trace=link.traffic.trace,
            **sharding,
        )
        self.shards_up: set[int] = set()
        self._link, self._supervisor = link, link.core.supervisor
        self._log = structlog.get_logger()
        self._announced: set[int] = set()
        self._identified: set[int | None] = set()
        self._unsent: defaultdict[int, list[events.GuildMessage]] = defaultdict(list)
        # These replace discord.py's own parsers: no task for each event, and strictly in order.
        for event, read in {
            "MESSAGE_CREATE": self._message_posted,
            "MESSAGE_UPDATE": self._message_edited,
            "MESSAGE_DELETE": self._messages_deleted,
            "MESSAGE_DELETE_BULK": self._messages_deleted,
            "PRESENCE_UPDATE": self._presence_changed,
        }.items():
            self._connection.parsers[event] = self._routed(read)
        self._parse_ready = self._connection.parsers["READY"]
        self._connection.parsers["READY"] = self._new_session

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if shard_id in self._identified:
            await self._link.before_identifying_again()
        await super().before_identify_hook(shard_id, initial=initial)
        self._identified.add(shard_id)

    async def on_shard_ready(self, shard_id: int) -> None:
        self.shards_up.add(shard_id)
        self._log.info("gateway.connected", shard=shard_id)

    async def on_shard_resumed(self, shard_id: int) -> None:
        self.shards_up.add(shard_id)
        self._log.info("gateway.resumed", shard=shard_id)

    async def on_shard_disconnect(self, shard_id: int) -> None:
        if shard_id in self.shards_up:
            self.shards_up.remove(shard_id)
            self._log.warning("gateway.disconnected", shard=shard_id)

    async def on_ready(self) -> None:
        self._link.on_ready()

    async def on_guild_available(self, guild: discord.Guild) -> None:
        if guild.id not in self._announced:
            self._announce(guild)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._log.info("guild.joined", guild_id=str(guild.id))
        await self.on_guild_available(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._announced.discard(guild.id)
        self._log.warning("guild.unavailable", guild_id=str(guild.id))

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._remove(guild.id)

    async def on_guild_update(self, _before: discord.Guild, guild: discord.Guild) -> None:
        self._refresh(guild)

    async def on_guild_emojis_update(self, guild: discord.Guild, *_emoji: object) -> None:
        self._refresh(guild)

    async def on_guild_role_update(self, _before: discord.Role, role: discord.Role) -> None:
        self._refresh(role.guild)

    async def on_member_update(self, _before: discord.Member, member: discord.Member) -> None:
        self._refresh(member.guild)  # without the members intent, this is only ever the bot

    async def on_guild_channel_create(self, channel: discord.abc.GuildChannel) -> None:
        self._refresh(channel.guild)

    async def on_guild_channel_update(
        self, _before: object, after: discord.abc.GuildChannel
    ) -> None:
        self._refresh(after.guild)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._supervisor.route(channel.guild.id, events.ChannelDeleted(channel.id))
        self._refresh(channel.guild)

    async def on_raw_thread_delete(self, deleted: discord.RawThreadDeleteEvent) -> None:
        self._supervisor.route(deleted.guild_id, events.ChannelDeleted(deleted.thread_id))

    def _new_session(self, ready: Payload) -> None:
        """Catches up with removals, since no event tells of those that the bot was away for."""
        self._parse_ready(ready)
        shard = Shards(self.shard_count, (ready["shard"][0],))
        present = {int(guild["id"]) for guild in ready["guilds"]}
        self._announced -= present
        children = list(self._supervisor.children.values())
        known = {child.info.id for child in children if child.venue is self._link.venue}
        for guild_id in (known | self._link.store.present()) - present:
            if shard.hold(guild_id):
                self._remove(guild_id)

    def _announce(self, guild: discord.Guild) -> None:
        self._announced.add(guild.id)
        self._link.store.note_present(guild.id)
        info = payloads.guild_info(guild)
        self._supervisor.tell(GuildAvailable(info, self._link.venue, missed_events=True))

    def _refresh(self, guild: discord.Guild) -> None:
        if guild.id in self._announced:
            self._link.traffic.permissions_changed(guild.id)
            self._supervisor.tell(GuildAvailable(payloads.guild_info(guild), self._link.venue))

    def _remove(self, guild_id: int) -> None:
        self._announced.discard(guild_id)
        self._supervisor.tell(GuildRemoved(guild_id))
        self._link.store.note_removed(guild_id)
        self._log.info("guild.removed", guild_id=str(guild_id))

    def _routed(
        self, read: Callable[[Payload, discord.Guild], events.GuildMessage | None]
    ) -> Callable[[Payload], None]:
        def parse(data: Payload) -> None:
            guild = self.get_guild(int(data.get("guild_id") or 0))
            if guild is None or guild.unavailable:
                return
            try:
                if guild.id not in self._announced:  # discord.py tells of it a moment later
                    self._announce(guild)
                if event := read(data, guild):
                    if not self._unsent:
                        self.loop.call_soon(self._send_mail)
                    self._unsent[guild.id].append(event)
            except Exception:  # or one odd payload would take the connection down
                self._log.exception("gateway.bad_event", guild_id=str(guild.id))

        return parse

    def _send_mail(self) -> None:
        """Once for each read from the socket, as waking an actor costs more than a message does."""
        unsent, self._unsent = self._unsent, defaultdict(list)
        for woken, (guild_id, mail) in enumerate(unsent.items(), 1):
            for event in mail:
                self._supervisor.route(guild_id, event)
            if woken % _WOKEN_AT_ONCE == 0:
                time.sleep(0)  # their turn: hundreds of threads waiting for the GIL thrash

    def _chat(self, data: Payload, guild: discord.Guild) -> ChatMessage | None:
        return payloads.chat_message(data, guild, self._link.traffic.discord_ahead)

    def _actor(self, guild: discord.Guild) -> GuildActor | None:
        child = self._supervisor.children.get(guild.id)
        return child.actor if child else None

    def _message_posted(self, data: Payload, guild: discord.Guild) -> events.MessagePosted | None:
        if not (data.get("mentions") or data.get("mention_roles")) and (
            actor := self._actor(guild)
        ):
            channel_id = int(data["channel_id"])
            thread = guild.get_thread(channel_id)
            if not actor.hears_channel(thread.parent_id if thread else channel_id):
                return None
        message = self._chat(data, guild)
        if message is None or message.sender in (Sender.SELF, Sender.BOT):
            return None
        return events.MessagePosted(message)

    def _message_edited(self, data: Payload, guild: discord.Guild) -> events.MessageEdited | None:
        message = self._chat(data, guild)
        return events.MessageEdited(message) if message else None

    def _messages_deleted(self, data: Payload, _guild: discord.Guild) -> events.MessagesDeleted:
        ids = data["ids"] if "ids" in data else [data["id"]]
        return events.MessagesDeleted(int(data["channel_id"]), frozenset(map(int, ids)))

    def _presence_changed(
        self, data: Payload, guild: discord.Guild
    ) -> events.PresenceChanged | None:
        actor = self._actor(guild)
        if actor is None or not actor.hears_member(int(data["user"]["id"])):
            return None
        return events.PresenceChanged(payloads.presence(data))
