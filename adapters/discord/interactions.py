"""What every command does alike: check who asks, acknowledge in time, and answer in private."""

import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import discord
import structlog
from discord import app_commands

from actors.requests import Answer, GetSettings, Request
from adapters.actor_system import ActorSystem
from models.chat.messages import DIRECT_MESSAGES
from models.errors import GuildmateError, InputError
from models.replies.cleaning import split_message

Decorated = TypeVar("Decorated")

NOT_ADMIN = "You need the Manage Server permission to do that."
MAX_CHOICES = 25
_BROKEN = "Something went wrong. Try again, and if it keeps happening, tell whoever runs the bot."

also_in_dms = app_commands.allowed_contexts(guilds=True, dms=True, private_channels=False)


def is_admin(interaction: discord.Interaction) -> bool:
    return interaction.permissions.manage_guild or interaction.permissions.administrator


def admin_only(command: Decorated) -> Decorated:
    """A server can override who sees a command, so the permission is checked when it runs too."""
    return app_commands.default_permissions(manage_guild=True)(
        app_commands.check(is_admin)(command)
    )


def guild_id_of(interaction: discord.Interaction) -> int:
    return interaction.guild_id or DIRECT_MESSAGES


def where(interaction: discord.Interaction, channel_id: int = 0) -> tuple[int, int | None]:
    """A channel's id, and its parent's if it is a thread. By default, where the command ran."""
    channel: object = interaction.channel
    if channel_id and channel_id != interaction.channel_id:
        channel = interaction.guild.get_thread(channel_id) if interaction.guild else None
    parent_id = channel.parent_id if isinstance(channel, discord.Thread) else None
    return channel_id or interaction.channel_id or 0, parent_id


async def acknowledge(interaction: discord.Interaction) -> None:
    """After a click, Discord shows no "thinking" message, and the clicked one can be edited."""
    if not interaction.response.is_done():
        await interaction.response.defer(ephemeral=True, thinking=interaction.message is None)


async def ask(actors: ActorSystem, interaction: discord.Interaction, request: Request) -> Answer:
    await acknowledge(interaction)
    return await actors.ask(guild_id_of(interaction), request)


async def require(
    actors: ActorSystem, interaction: discord.Interaction, request: Request
) -> Answer:
    """Like `ask`, but a refusal ends the command and is shown to the member."""
    answer = await ask(actors, interaction, request)
    if answer.refusal:
        raise InputError(answer.text)
    return answer


def setting_values(answer: Answer) -> dict[str, Any]:
    return {view.key: view.value for view in answer.settings}


async def current_settings(actors: ActorSystem, interaction: discord.Interaction) -> dict[str, Any]:
    return setting_values(await require(actors, interaction, GetSettings()))


async def relay(
    actors: ActorSystem,
    interaction: discord.Interaction,
    request: Request,
    render: Callable[[Answer], str] | None = None,
) -> None:
    answer = await ask(actors, interaction, request)
    await say(interaction, render(answer) if render and not answer.refusal else plain(answer.text))


async def say(interaction: discord.Interaction, text: str) -> None:
    await acknowledge(interaction)
    for part in split_message(text):
        await interaction.followup.send(part, ephemeral=True, suppress_embeds=True)


async def report_error(interaction: discord.Interaction, error: Exception) -> None:
    cause = error.original if isinstance(error, app_commands.CommandInvokeError) else error
    if isinstance(cause, app_commands.CheckFailure):
        await say(interaction, NOT_ADMIN)
    elif isinstance(cause, app_commands.TransformerError):
        choice = plain(str(cause.value))
        await say(interaction, f"The bot cannot use {choice}. Check that the bot can see it.")
    elif isinstance(cause, GuildmateError):
        await say(interaction, plain(str(cause)))
    else:
        log = structlog.get_logger().bind(guild_id=str(guild_id_of(interaction)))
        log.error("command.failed", exc_info=cause)
        if not isinstance(cause, discord.HTTPException):
            await say(interaction, _BROKEN)


def plain(text: str) -> str:
    """Text that Discord shows as it was written."""
    # discord.py leaves tags such as <#1> alone, and all that lies between two [links](...).
    return "".join(
        f"\\{piece}"
        if piece in ("<", "[")
        else discord.utils.escape_mentions(discord.utils.escape_markdown(piece))
        for piece in re.split(r"([<\[])", text)
    )


def one_line(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def choices(options: Iterable[str], typed: str) -> list[app_commands.Choice[str]]:
    wanted = typed.strip().lower().replace(" ", "_")
    matching = [option for option in options if wanted in option.lower() and len(option) <= 100]
    return [app_commands.Choice(name=option, value=option) for option in matching[:MAX_CHOICES]]
