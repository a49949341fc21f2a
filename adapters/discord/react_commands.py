"""/react, and the same from a message's context menu."""

from typing import Any

import discord
from discord import app_commands

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord.interactions import admin_only, relay, where
from adapters.message_link import parse_message
from models.errors import InputError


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
    named = parse_message(typed)
    if named.guild_id not in (None, interaction.guild_id):
        raise InputError("That message is in another server.")
    channel_id, parent_id = where(interaction, named.channel_id or 0)
    return requests.React(channel_id, named.message_id, parent_id)
