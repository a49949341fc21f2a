"""Adds their authors' roles to fetched messages, in a server that has the bot ignore a role."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import discord

from actors.requests import GetSettings
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import setting_values
from adapters.discord.translation import role_ids
from models.chat.messages import ChatMessage, Sender

_SECONDS_TO_ASK = 5
_IDS_IN_A_REQUEST = 100  # Discord's limit. Asking by id needs no members intent.


async def with_roles(
    actors: ActorSystem, guild: discord.Guild | None, messages: Sequence[ChatMessage]
) -> tuple[ChatMessage, ...]:
    """Raises TimeoutError sooner than let an ignored member's words through."""
    with_quotes = (each for message in messages for each in (message, message.quoted) if each)
    ids = list({each.author_id for each in with_quotes if each.sender is Sender.PERSON})
    if guild is None or not ids:
        return tuple(messages)
    roles: dict[int, tuple[int, ...]] = {}
    async with asyncio.timeout(_SECONDS_TO_ASK):
        if not setting_values(await actors.ask(guild.id, GetSettings())).get("ignored_roles"):
            return tuple(messages)
        for part in discord.utils.as_chunks(ids, _IDS_IN_A_REQUEST):
            members = await guild.query_members(user_ids=part, limit=len(part), cache=False)
            roles |= {member.id: role_ids(member) for member in members}

    def completed(message: ChatMessage) -> ChatMessage:
        quoted = message.quoted and completed(message.quoted)
        return replace(message, role_ids=roles.get(message.author_id, ()), quoted=quoted)

    return tuple(map(completed, messages))
