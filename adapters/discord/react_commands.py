"""/react, and the same from a message's context menu."""

import re
from typing import Any

import discord
from discord import app_commands

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import admin_only, relay, where
from models.errors import InputError

_MESSAGE = re.compile(
    r"<?(?:https?://[\w.]+/channels/(?P<guild>\d+)/)?(?:(?P<channel>\d{1,19})[/-])?"
    r"(?P<message>\d{1,19})/?>?",
    re.ASCII,
)


def add_react_commands(tree: app_commands.CommandTree[Any], actors: ActorSystem) -> None:
    @tree.command(description="Have the bot react to a message, or to a recent one that it picks")
    @app_commands.describe(message="A message's link or id")
    @admin_only
    async def react(interaction: discord.Interaction, message: str | None = None) -> None:
        await relay(actors, interaction, _react_request(interaction, message))

    @tree.context_menu(name="React")
    @admin_only
    async def react_here(interaction: discord.Interaction, message: discord.Message) -> None:
        channel_id, parent_id = where(interaction, message.channel.id)
        await relay(actors, interaction, requests.React(channel_id, message.id, parent_id))


def _react_request(interaction: discord.Interaction, typed: str | None) -> requests.React:
    if typed is None:
        channel_id, parent_id = where(interaction)
        return requests.React(channel_id, None, parent_id)
    match = _MESSAGE.fullmatch(typed.strip())
    if match is None:
        raise InputError(
            "That is not a message's link or id. Use Copy Message Link on the message."
        )
    if match["guild"] and int(match["guild"]) != interaction.guild_id:
        raise InputError("That message is in another server.")
    channel_id, parent_id = where(interaction, int(match["channel"] or 0))
    return requests.React(channel_id, int(match["message"]), parent_id)
