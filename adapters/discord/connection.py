"""Keeps the bot connected, through whatever discord.py does not recover from by itself."""

import asyncio
from collections.abc import Callable
from typing import Any

import discord
import structlog

from actors.ports import GuildPorts
from adapters.actor_system import ActorSystem
from adapters.config.host_settings import HostSettings
from adapters.discord import application
from adapters.discord.chat import DiscordChat
from adapters.discord.client import GatewayClient, GatewayPorts
from adapters.discord.commands import add_commands
from adapters.discord.direct_messages import DirectMessages
from adapters.discord.permissions import invite_link
from adapters.discord.traffic import Traffic
from adapters.storage.store import SqlStore
from models.back_off import BackOff
from models.errors import GuildmateError, InputError
from models.moment import MINUTE

# Using up a day's IDENTIFYs resets the token. The first tenth are free; the rest are spread out.
_FREE_IDENTIFIES = 0.1
_RESERVED_IDENTIFIES = 0.5

_MISSING_INTENT = (
    "Discord does not let the bot read messages. Switch on Message Content Intent under Bot at "
    f"{application.PORTAL}, and start again."
)
_FINAL_CLOSES = {
    4004: application.WRONG_TOKEN,
    4010: "Discord refused the shard. Check --shard-count and --shard-ids.",
    4011: "Discord needs more shards for this many servers. Raise --shard-count, or leave it out.",
    4012: "Discord no longer accepts the way this version connects. Upgrade Guildmate.",
    4013: "Discord refused the list of events that the bot asked for. Upgrade Guildmate.",
    4014: _MISSING_INTENT,
}


class _TooManyIdentifiesError(Exception):
    pass


class Connection:
    def __init__(
        self,
        host: HostSettings,
        actors: ActorSystem,
        store: SqlStore,
        ports: Callable[[DiscordChat], GuildPorts],
    ) -> None:
        self.ready = asyncio.Event()  # set once every shard has been up, and stays set
        self.invite_link = ""
        self._host, self._actors = host, actors
        self._log = structlog.get_logger()
        traffic = Traffic(actors.clock)
        self._chat = DiscordChat(actors, traffic)
        guild_ports = ports(self._chat)
        direct = DirectMessages(
            host.direct_messages, actors.guilds, guild_ports, self._chat, traffic, actors.clock
        )
        self._ports = GatewayPorts(
            actors.guilds, guild_ports, direct, store, traffic, self.ready.set, self._guard
        )
        self._client: GatewayClient | None = None

    def is_up(self) -> bool:
        client = self._client
        return client is not None and client.is_ready() and client.shards_up == client.shards.keys()

    def reaches(self, guild_id: int) -> bool:
        """False while that guild's shard is disconnected, or Discord has an outage there."""
        if (client := self._client) is None or (guild := client.get_guild(guild_id)) is None:
            return False
        return not guild.unavailable and guild.shard_id in client.shards_up

    async def run(self) -> None:
        """Ends only by raising what a person has to mend."""
        back_off = BackOff(first=1, longest=5 * MINUTE, forgiven_after=10 * MINUTE)
        while True:
            try:
                await self._connect()
                cause = "Discord closed the connection."
            except GuildmateError:
                raise
            except discord.LoginFailure:
                raise InputError(application.WRONG_TOKEN) from None
            except discord.PrivilegedIntentsRequired:
                raise InputError(_MISSING_INTENT) from None
            except Exception as error:  # discord.py lets out all sorts when a handshake fails
                code = error.code if isinstance(error, discord.ConnectionClosed) else None
                outgrown = code == 4011 and self._host.shard_count is None
                if code in _FINAL_CLOSES and not outgrown:
                    raise InputError(_FINAL_CLOSES[code]) from None
                cause = f"{type(error).__name__}: {str(error)[:200]}"
            delay = back_off.after_failure(self._actors.clock.now())
            self._log.error("gateway.failed", detail=cause, retry_in_s=delay)
            await asyncio.sleep(delay)

    async def _connect(self) -> None:
        host = self._host
        async with application.logged_in(host, self._ports.traffic.trace) as probe:
            intents = application.granted_intents(probe)
            self._introduce(probe, intents)
        recommended, limits = await application.gateway_advice(host)
        count = host.shard_count or recommended
        if wait := _identify_spacing(limits) * count:
            self._log.warning("gateway.throttled", retry_in_s=round(wait))
            await asyncio.sleep(wait)
        shard_ids = list(host.shard_ids or range(count))
        client = GatewayClient(self._ports, intents, shard_count=count, shard_ids=shard_ids)
        self._client = self._chat.client = client
        tree = add_commands(client, self._actors, host)
        async with client:
            await client.login(application.token_of(host))
            # Commands are global, so one process registers them.
            registering = asyncio.create_task(self._register(tree)) if 0 in shard_ids else None
            try:
                await client.connect()
            finally:
                if registering:
                    registering.cancel()

    def _introduce(self, probe: discord.Client, intents: discord.Intents) -> None:
        if self.invite_link:
            return
        assert probe.application_id is not None
        self.invite_link = invite_link(probe.application_id)
        self._log.info("invite", url=self.invite_link)
        for intent, effect in application.WITHOUT_INTENT.items():
            if not getattr(intents, intent):
                self._log.warning("intent.missing", intent=intent, detail=effect)

    async def _register(self, tree: discord.app_commands.CommandTree[Any]) -> None:
        back_off = BackOff(first=5, longest=60 * MINUTE, forgiven_after=120 * MINUTE)
        while True:
            try:
                self._log.info("commands.registered", count=len(await tree.sync()))
                return
            except Exception as error:
                self._log.error("commands.failed", detail=str(error)[:200])
                await asyncio.sleep(back_off.after_failure(self._actors.clock.now()))

    async def _guard(self) -> None:
        """Leaves a loop of rejected sessions, so that `run` comes back at a safe pace."""
        if _identify_spacing((await application.gateway_advice(self._host))[1]):
            raise _TooManyIdentifiesError(
                "The bot has reconnected so often today that it is slowing down."
            )


def _identify_spacing(limits: Any) -> float:
    total, remaining = limits["total"], limits["remaining"]
    if remaining > total * (1 - _FREE_IDENTIFIES):
        return 0
    return float(limits["reset_after"] / 1000 / max(1, remaining - total * _RESERVED_IDENTIFIES))
