"""The gateway: fills the actors' mailboxes with what happens on Discord.

discord.py starts a task for each event, in order. No handler here awaits anything, so they also
finish in order.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Any

import discord
import structlog

from actors import events
from actors.guilds import Guilds
from actors.outcomes import GuildKind
from actors.ports import GuildPorts
from adapters.discord import translation
from adapters.discord.direct_messages import DirectMessages
from adapters.discord.hello import say_hello
from adapters.discord.presences import tolerate_partial_presences
from adapters.discord.traffic import Traffic
from adapters.storage.shard_claim import Shards
from adapters.storage.store import SqlStore
from models.chat.messages import DIRECT_MESSAGES, Sender

_ChannelEvent = events.MessagesDeleted | events.ReactionChanged | events.MemberTyping


@dataclass(frozen=True, slots=True)
class GatewayPorts:
    """What outlives any one connection."""

    guilds: Guilds
    guild_ports: GuildPorts
    direct: DirectMessages
    store: SqlStore
    traffic: Traffic
    on_ready: Callable[[], object]
    before_identifying_again: Callable[[], Awaitable[None]]


class GatewayClient(discord.AutoShardedClient):
    def __init__(self, ports: GatewayPorts, intents: discord.Intents, **sharding: Any) -> None:
        super().__init__(
            intents=intents,
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            chunk_guilds_at_startup=False,
            member_cache_flags=discord.MemberCacheFlags.none(),
            enable_raw_presences=intents.presences,
            max_ratelimit_timeout=30,
            guild_ready_timeout=1,
            http_trace=ports.traffic.trace,
            **sharding,
        )
        tolerate_partial_presences(self)
        self.shards_up: set[int] = set()
        self._ports, self._guilds, self._direct = ports, ports.guilds, ports.direct
        self._log = structlog.get_logger()
        self._announced: set[int] = set()
        self._awaited: set[int] = set()  # listed by a session, and so not newly joined
        self._identified: set[int | None] = set()
        self._of_last_session: dict[int, discord.Guild] = {}

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        if shard_id in self._identified:
            await self._ports.before_identifying_again()
        await super().before_identify_hook(shard_id, initial=initial)
        self._identified.add(shard_id)
        self._of_last_session |= {
            each.id: each for each in self.guilds if each.shard_id == shard_id
        }

    async def on_shard_connect(self, shard_id: int) -> None:
        """A new session. No event tells of the removals that the bot was away for."""
        # discord.py makes a new object for each guild that the session lists, and keeps the rest.
        present = {
            guild.id
            for guild in self.guilds
            if guild.shard_id == shard_id and self._of_last_session.pop(guild.id, None) is not guild
        }
        self._awaited |= present
        running = {each.info.id for each in self._guilds.summaries(GuildKind.DISCORD)}
        stored = self._ports.store.present() - {DIRECT_MESSAGES}
        shard = Shards(self.shard_count, (shard_id,))
        for guild_id in filter(shard.hold, running | stored):
            if guild_id in present:
                self._lose_touch(guild_id)
            else:
                self._remove(guild_id)
        if shard_id == 0 and self.user:  # Discord sends every DM there
            self._direct.on_new_session(self.user)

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
        self._ports.on_ready()

    async def on_error(self, event_method: str, /, *arguments: Any, **options: Any) -> None:
        self._log.exception("gateway.bad_event", reason=event_method)

    async def on_message(self, message: discord.Message) -> None:
        if translation.is_direct(message.channel):
            self._direct.on_message(message)
            return
        chat = translation.chat_message(message, self._ports.traffic.discord_ahead, self.user)
        if chat and message.guild and chat.sender not in (Sender.SELF, Sender.BOT):
            self._route(message.guild.id, events.MessagePosted(chat))
            self._direct.note_seen(chat.author_id, message.guild.id)

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        if edit.guild_id is None:
            self._direct.on_edit(edit.message)
            return
        chat = translation.chat_message(edit.message, self._ports.traffic.discord_ahead, self.user)
        if chat and chat.sender is not Sender.SELF:  # it edits nothing, so that is only a preview
            self._route(edit.guild_id, events.MessageEdited(chat))

    async def on_raw_message_delete(self, deletion: discord.RawMessageDeleteEvent) -> None:
        ids = frozenset([deletion.message_id])
        self._route_in(deletion.guild_id, events.MessagesDeleted(deletion.channel_id, ids))

    async def on_raw_bulk_message_delete(self, deletion: discord.RawBulkMessageDeleteEvent) -> None:
        ids = frozenset(deletion.message_ids)
        self._route_in(deletion.guild_id, events.MessagesDeleted(deletion.channel_id, ids))

    async def on_raw_reaction_add(self, event: discord.RawReactionActionEvent) -> None:
        assert self.user is not None
        guild = self.get_guild(event.guild_id or 0)
        if reaction := translation.reaction(event, guild, self.user.id):
            self._route_in(event.guild_id, reaction)

    on_raw_reaction_remove = on_raw_reaction_add

    async def on_raw_presence_update(self, update: discord.RawPresenceUpdateEvent) -> None:
        presence = translation.presence(update, self._ports.traffic.discord_ahead)
        self._route(update.guild_id, events.PresenceChanged(presence))

    async def on_raw_typing(self, typing: discord.RawTypingEvent) -> None:
        self._route_in(typing.guild_id, events.MemberTyping(typing.channel_id, typing.user_id))

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._announce(guild)

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._log.info("guild.joined", guild_id=str(guild.id))
        self._announce(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._lose_touch(guild.id)
        self._log.warning("guild.unavailable", guild_id=str(guild.id))

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self._remove(guild.id)

    async def on_guild_update(self, _before: discord.Guild, guild: discord.Guild) -> None:
        self._refresh(guild)

    async def on_guild_emojis_update(self, guild: discord.Guild, *_emoji: object) -> None:
        self._refresh(guild)

    async def on_guild_role_update(self, before: discord.Role, role: discord.Role) -> None:
        # Channels may have been hidden and shown again before this handler ran.
        changed = before.permissions ^ role.permissions
        if role in role.guild.me.roles and (changed.view_channel or changed.administrator):
            self._route(role.guild.id, events.EventsMissed())
        if changed.value:  # moving one role sends an update for each that it passes
            self._refresh(role.guild)

    async def on_guild_role_delete(self, role: discord.Role) -> None:
        self._refresh(role.guild)

    async def on_member_update(self, before: discord.Member, member: discord.Member) -> None:
        for channel in member.guild.channels:
            if not channel.permissions_for(before).view_channel:  # if only for a moment
                self._route(member.guild.id, events.ChannelGone(channel.id))
        self._refresh(member.guild)  # without the members intent, this is only ever the bot

    async def on_guild_channel_create(self, channel: discord.abc.GuildChannel) -> None:
        self._refresh_channel(channel)

    async def on_guild_channel_update(
        self, before: discord.abc.GuildChannel, after: discord.abc.GuildChannel
    ) -> None:
        # It may have been hidden and shown again before this handler ran.
        if not before.permissions_for(after.guild.me).view_channel:
            self._route(after.guild.id, events.ChannelGone(after.id))
        self._refresh_channel(after)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        self._route(channel.guild.id, events.ChannelGone(channel.id, deleted=True))
        self._refresh(channel.guild)

    async def on_raw_thread_delete(self, deletion: discord.RawThreadDeleteEvent) -> None:
        self._route(deletion.guild_id, events.ChannelGone(deletion.thread_id, deleted=True))

    async def on_thread_remove(self, thread: discord.Thread) -> None:
        self._route(thread.guild.id, events.ChannelGone(thread.id))

    def _route_in(self, guild_id: int | None, event: _ChannelEvent) -> None:
        if guild_id is None:
            self._direct.route(event.channel_id, event)
        else:
            self._route(guild_id, event)

    def _route(self, guild_id: int | None, event: events.GuildMessage) -> None:
        guild = self.get_guild(guild_id or 0)
        if guild is not None and not guild.unavailable:
            self._announce(guild)  # discord.py tells of a guild a moment after its first events
            self._guilds.route(guild.id, event)

    def _announce(self, guild: discord.Guild) -> None:
        if guild.id not in self._announced and not guild.unavailable:
            # discord.py's own join event also fires for some guilds that come late after a start.
            is_new = guild.id not in self._awaited and self._guilds.summary(guild.id) is None
            self._awaited.discard(guild.id)
            self._announced.add(guild.id)
            self._ports.store.note_present(guild.id)
            self._guilds.admit(translation.guild_info(guild), self._ports.guild_ports)
            if is_new:
                say_hello(guild, self._ports.guild_ports)

    def _refresh(self, guild: discord.Guild) -> None:
        if guild.id in self._announced:
            self._ports.traffic.permissions_changed(guild.id)
            self._guilds.admit(translation.guild_info(guild), self._ports.guild_ports)

    def _refresh_channel(self, channel: discord.abc.GuildChannel) -> None:
        """Updates come in runs, and working out who can see each of 500 channels is slow."""
        known = self._guilds.summary(channel.guild.id)
        is_listed = not isinstance(channel, discord.CategoryChannel)
        if known and is_listed and channel.guild.id in self._announced:
            channels = {**known.info.channels, channel.id: translation.channel_info(channel)}
            self._ports.traffic.permissions_changed(channel.guild.id)
            self._guilds.admit(replace(known.info, channels=channels), self._ports.guild_ports)

    def _lose_touch(self, guild_id: int) -> None:
        self._announced.discard(guild_id)
        self._guilds.route(guild_id, events.EventsMissed())

    def _remove(self, guild_id: int) -> None:
        self._announced.discard(guild_id)
        self._awaited.discard(guild_id)
        self._direct.note_removed(guild_id)
        self._guilds.dismiss(guild_id)
        self._ports.store.note_removed(guild_id)
        self._log.info("guild.removed", guild_id=str(guild_id))
