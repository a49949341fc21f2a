"""The commands that every member may use."""

from typing import Any

import discord
from discord import Interaction, app_commands

from actors import requests
from actors.note_requests import Remember
from adapters.actor_system import ActorSystem
from adapters.config.host_settings import HostSettings
from adapters.discord import help_text
from adapters.discord.direct_messages import SWITCHED_OFF
from adapters.discord.interactions import (
    also_in_dms,
    ask,
    choices,
    plain,
    relay,
    say,
    setting_values,
    where,
)
from adapters.discord.menus import show
from adapters.discord.notes_menu import NotesMenu
from adapters.discord.translation import role_ids
from models.errors import InputError
from models.memory.notes import MAX_NOTE_CHARACTERS
from models.moment import MINUTE, parse_duration

_NO_NOTES_IN_DMS = (
    "This bot does not talk in direct messages, so it keeps no new notes here. "
    "Use /remember in a server."
)


def add_member_commands(
    tree: app_commands.CommandTree[Any], actors: ActorSystem, host: HostSettings, notes: NotesMenu
) -> None:
    async def facts(interaction: Interaction) -> help_text.Facts:
        values = setting_values(await ask(actors, interaction, requests.GetSettings()))
        channel_id, parent_id = where(interaction)
        own = values.get("channel_settings", {}).get(str(parent_id or channel_id), {})
        if own.get("persona"):
            values["persona"] = own["persona"]
        in_server, has_reader = interaction.guild_id is not None, "reader" in actors.model_states
        return help_text.Facts(host, values, in_server, has_reader)

    @tree.command(name="help", description="What the bot does, and the commands that you can use")
    @also_in_dms
    async def help_(interaction: Interaction) -> None:
        await say(interaction, help_text.overview(await facts(interaction)))

    @tree.command(description="What the bot reads and keeps, and how to delete it")
    @also_in_dms
    async def privacy(interaction: Interaction) -> None:
        application = interaction.client.application
        policy = application.privacy_policy_url if application else None
        await say(interaction, help_text.privacy(await facts(interaction), policy))

    @tree.command(description="Why the bot last spoke, reacted or kept quiet here")
    @also_in_dms
    async def why(interaction: Interaction) -> None:
        channel_id, parent_id = where(interaction)
        member = interaction.user
        request = requests.Why(channel_id, parent_id, member.id, role_ids(member))
        text = plain((await ask(actors, interaction, request)).text)
        reads_here = interaction.guild_id is not None or host.direct_messages
        await say(interaction, text if reads_here else f"{SWITCHED_OFF}\n{text}")

    @tree.command(description="Stop the bot reading and answering you here, and delete your notes")
    @also_in_dms
    async def optout(interaction: Interaction) -> None:
        await relay(actors, interaction, _opting(interaction, out=True))

    @tree.command(description="Let the bot read and answer your new messages again")
    @also_in_dms
    async def optin(interaction: Interaction) -> None:
        await relay(actors, interaction, _opting(interaction, out=False))

    @tree.command(description="Stop the bot speaking unasked in this channel for a while")
    @app_commands.describe(duration="Such as 10m or 1h. Default: 30 minutes")
    async def shush(interaction: Interaction, duration: str = "30m") -> None:
        channel_id, parent_id = where(interaction)
        minutes = parse_duration(duration) / MINUTE
        member = interaction.user
        request = requests.Shush(channel_id, minutes, parent_id, member.id, role_ids(member))
        await relay(actors, interaction, request)

    @shush.autocomplete("duration")
    async def durations(_interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return choices(("10m", "30m", "1h", "2h"), typed)

    @tree.command(description="Sum up this channel since you last wrote, for your eyes only")
    async def catchup(interaction: Interaction) -> None:
        if not _may_read_history(interaction):
            raise InputError("You may not read this channel's history, so it cannot be summed up.")
        member, (channel_id, parent_id) = interaction.user, where(interaction)
        request = requests.CatchUp(member.id, channel_id, parent_id, role_ids(member))
        await relay(actors, interaction, request)

    @tree.command(description="Have the bot keep a note about you, for its answers to you")
    @app_commands.describe(note="What to remember, such as: I'm vegetarian")
    @also_in_dms
    async def remember(
        interaction: Interaction, note: app_commands.Range[str, 1, MAX_NOTE_CHARACTERS]
    ) -> None:
        if interaction.guild_id is None and not host.direct_messages:
            raise InputError(_NO_NOTES_IN_DMS)
        channel, (channel_id, parent_id) = interaction.channel, where(interaction)
        private = isinstance(channel, discord.Thread) and channel.is_private()
        roles = role_ids(interaction.user)
        request = Remember(interaction.user.id, note, channel_id, parent_id, private, roles)
        await relay(actors, interaction, request)

    @tree.command(
        description="List, correct, export or delete the notes that the bot keeps for you"
    )
    @also_in_dms
    async def memories(interaction: Interaction) -> None:
        await show(notes, interaction, await notes.page(interaction))


def _may_read_history(interaction: Interaction) -> bool:
    granted = interaction.permissions
    in_voice = isinstance(interaction.channel, discord.VoiceChannel | discord.StageChannel)
    return (
        granted.view_channel and granted.read_message_history and (granted.connect or not in_voice)
    )


def _opting(interaction: Interaction, out: bool) -> requests.SetOptOut:
    return requests.SetOptOut(interaction.user.id, out, interaction.created_at.timestamp())
