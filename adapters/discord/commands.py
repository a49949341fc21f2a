"""The commands at the top of the list: /react, its context menu, /why, /optout and /optin."""

import re
from typing import Any

import discord
from discord import app_commands

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.config.host_settings import HostSettings
from adapters.discord.admin_commands import AdminCommands
from adapters.discord.interactions import admin_only, relay, report_error, where
from models.errors import InputError

_MESSAGE = re.compile(
    r"<?(?:https?://[\w.]+/channels/(?P<guild>\d+)/)?(?:(?P<channel>\d{1,19})[/-])?"
    r"(?P<message>\d{1,19})/?>?",
    re.ASCII,
)


def add_commands(
    client: discord.Client, actors: ActorSystem, host: HostSettings | None = None
) -> app_commands.CommandTree[Any]:
    tree = app_commands.CommandTree(
        client, allowed_contexts=app_commands.AppCommandContext(guild=True)
    )
    tree.error(report_error)
    tree.add_command(AdminCommands(actors))

    @tree.command(description="React to a message, or to a recent one of its own choosing")
    @app_commands.describe(message="A message's link or id")
    @admin_only
    async def react(interaction: discord.Interaction, message: str | None = None) -> None:
        await relay(actors, interaction, _react_request(interaction, message))

    @tree.context_menu(name="React")
    @admin_only
    async def react_here(interaction: discord.Interaction, message: discord.Message) -> None:
        channel_id, parent_id = where(interaction, message.channel.id)
        await relay(actors, interaction, requests.React(channel_id, message.id, parent_id))

    @tree.command(description="Why it last spoke, reacted or kept quiet here")
    async def why(interaction: discord.Interaction) -> None:
        await relay(actors, interaction, requests.Why(*where(interaction)))

    @tree.command(description="Stop it reacting to you, talking to you and reading your messages")
    async def optout(interaction: discord.Interaction) -> None:
        await relay(actors, interaction, _opting(interaction, out=True))

    @tree.command(description="Undo /optout")
    async def optin(interaction: discord.Interaction) -> None:
        await relay(actors, interaction, _opting(interaction, out=False))

    return tree


def _opting(interaction: discord.Interaction, out: bool) -> requests.SetOptOut:
    return requests.SetOptOut(interaction.user.id, out, interaction.created_at.timestamp())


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
