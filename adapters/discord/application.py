"""Asks Discord about the bot's application before any connection to the gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import discord
from discord.gateway import DiscordWebSocket
from yarl import URL

from adapters.config.host_settings import HostSettings
from models.errors import InputError

_API = "https://discord.com/api/v10"
PORTAL = "https://discord.com/developers/applications"
NO_TOKEN = (
    f"DISCORD_TOKEN is not set. Create an application at {PORTAL}, press Reset Token on its "
    "Bot page, and put DISCORD_TOKEN=... in .env or the environment."
)
WRONG_TOKEN = (
    f"Discord refused DISCORD_TOKEN. Press Reset Token on the Bot page at {PORTAL} and use the "
    "new token (not the client secret)."
)
WITHOUT_INTENT = {
    "message_content": "Without the Message Content intent, the bot can read only the messages "
    "that mention it, so it reacts to no others and joins no talk. Switch the intent on under Bot "
    f"at {PORTAL}.",
    "presences": "Without the Presence intent, the bot greets nobody who comes online. The intent "
    f"is optional. To have it, switch it on under Bot at {PORTAL}.",
}


def token_of(host: HostSettings) -> str:
    token = host.discord_token.get_secret_value() if host.discord_token else ""
    if not token:
        raise InputError(NO_TOKEN)
    if not (token.isascii() and token.isprintable()):
        raise InputError(WRONG_TOKEN)
    return token


def point_at(host: HostSettings) -> None:
    """discord.py keeps its addresses in classes, so this holds for the whole process."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    if host.discord_api:
        discord.http.Route.BASE = host.discord_api.rstrip("/")
    if host.discord_gateway:
        DiscordWebSocket.DEFAULT_GATEWAY = URL(host.discord_gateway)


@asynccontextmanager
async def logged_in(
    host: HostSettings, trace: aiohttp.TraceConfig | None = None
) -> AsyncIterator[discord.Client]:
    """A client for REST alone."""
    point_at(host)
    options = {"http_trace": trace} if trace else {}
    async with discord.Client(intents=discord.Intents(guilds=True), **options) as client:  # type: ignore[arg-type]
        try:
            await client.login(token_of(host))
        except discord.LoginFailure:
            raise InputError(WRONG_TOKEN) from None
        yield client


async def gateway_advice(host: HostSettings) -> tuple[int, Any]:
    """The shard count that Discord recommends, and the limits on starting sessions.

    discord.py tells the count only as it connects, and then ignores --discord-gateway.
    """
    url = f"{(host.discord_api or _API).rstrip('/')}/gateway/bot"
    headers = {"Authorization": f"Bot {token_of(host)}", "User-Agent": "DiscordBot (guildmate, 1)"}
    timeout = aiohttp.ClientTimeout(total=30)
    async with aiohttp.request(
        "GET", url, headers=headers, timeout=timeout, raise_for_status=True
    ) as response:
        advice = await response.json()
    return advice["shards"], advice["session_start_limit"]


def granted_intents(client: discord.Client) -> discord.Intents:
    """Asking for a privileged intent that was not granted would close the connection."""
    flags = client.application_flags
    return discord.Intents(
        guilds=True,
        guild_messages=True,
        guild_reactions=True,
        guild_typing=True,
        dm_messages=True,
        dm_reactions=True,
        dm_typing=True,
        expressions=True,
        message_content=flags.gateway_message_content or flags.gateway_message_content_limited,
        presences=flags.gateway_presence or flags.gateway_presence_limited,
    )
