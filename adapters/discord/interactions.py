"""What every command does alike: check who asks, acknowledge in time, and answer in private."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import discord
import structlog
from discord import app_commands

from actors.requests import Answer, Request
from adapters.actor_system import ActorSystem
from models.errors import GuildmateError
from models.replies.cleaning import split_message

Decorated = TypeVar("Decorated")

NOT_ADMIN = "That needs the Manage Server permission."
_MAX_CHOICES = 25


def is_admin(interaction: discord.Interaction) -> bool:
    return interaction.permissions.manage_guild or interaction.permissions.administrator


def admin_only(command: Decorated) -> Decorated:
    """A server can override who sees a command, so the permission is checked when it runs too."""
    return app_commands.default_permissions(manage_guild=True)(
        app_commands.check(is_admin)(command)
    )


def where(interaction: discord.Interaction, channel_id: int = 0) -> tuple[int, int | None]:
    """A channel's id, and its parent's if it is a thread. By default, where the command ran."""
    channel: object = interaction.channel
    if channel_id and channel_id != interaction.channel_id:
        channel = interaction.guild.get_thread(channel_id) if interaction.guild else None
    parent_id = channel.parent_id if isinstance(channel, discord.Thread) else None
    return channel_id or interaction.channel_id or 0, parent_id


async def acknowledge(interaction: discord.Interaction) -> None:
    if not interaction.response.is_done():
        await interaction.response.defer(ephemeral=True, thinking=True)


async def relay(
    actors: ActorSystem,
    interaction: discord.Interaction,
    request: Request,
    render: Callable[[Answer], str] | None = None,
) -> None:
    await acknowledge(interaction)
    answer = await actors.ask(interaction.guild_id or 0, request)
    await say(interaction, render(answer) if render and not answer.refusal else plain(answer.text))


async def say(interaction: discord.Interaction, text: str) -> None:
    await acknowledge(interaction)
    for part in split_message(text):
        await interaction.followup.send(part, ephemeral=True, suppress_embeds=True)


async def report_error(
    interaction: discord.Interaction, error: app_commands.AppCommandError
) -> None:
    cause = error.original if isinstance(error, app_commands.CommandInvokeError) else error
    if isinstance(cause, app_commands.CheckFailure):
        await say(interaction, NOT_ADMIN)
    elif isinstance(cause, GuildmateError | app_commands.TransformerError):
        await say(interaction, plain(str(cause)))
    else:
        log = structlog.get_logger().bind(guild_id=str(interaction.guild_id or 0))
        log.error("command.failed", exc_info=cause)
        if not isinstance(cause, discord.HTTPException):
            await say(interaction, "Something broke while doing that. See the host's log.")


def plain(text: str) -> str:
    return discord.utils.escape_mentions(discord.utils.escape_markdown(text))


def choices(options: Iterable[str], typed: str) -> list[app_commands.Choice[str]]:
    wanted = typed.strip().lower().replace(" ", "_")
    matching = [option for option in options if wanted in option.lower() and len(option) <= 100]
    return [app_commands.Choice(name=option, value=option) for option in matching[:_MAX_CHOICES]]
