"""/guildmate: everything that a member with Manage Server can steer."""

from functools import partial

import discord
from discord import Interaction, app_commands
from discord.app_commands import Choice

from actors import requests
from adapters.actor_system import ActorSystem
from adapters.discord import status_text
from adapters.discord.channel_commands import add_channel_commands
from adapters.discord.forget_menu import ForgetMenu
from adapters.discord.interactions import choices, current_settings, is_admin, relay
from adapters.discord.lore_commands import LoreCommands
from adapters.discord.menus import show
from adapters.discord.persona_command import add_persona_command
from adapters.discord.settings_commands import add_settings_commands
from adapters.discord.setup_menu import SetupMenu
from models.guild.moods import MOODS

MemberOrRole = discord.Member | discord.User | discord.Role


class AdminCommands(app_commands.Group):
    def __init__(self, actors: ActorSystem) -> None:
        super().__init__(
            name="guildmate",
            description="See and steer the bot in this server",
            default_permissions=discord.Permissions(manage_guild=True),
        )
        self._actors, self._relay = actors, partial(relay, actors)
        self._setup, self._forget = SetupMenu(actors), ForgetMenu(actors)
        self.menus = (self._setup, self._forget)
        add_settings_commands(self, actors)
        add_channel_commands(self, actors)
        add_persona_command(self, actors)
        self.add_command(LoreCommands(actors))

    async def interaction_check(self, interaction: Interaction) -> bool:
        return is_admin(interaction)

    @app_commands.command(description="Choose channels, liveliness and the time zone, step by step")
    async def setup(self, interaction: Interaction) -> None:
        await show(self._setup, interaction, await self._setup.channels(interaction))

    @app_commands.command(description="What the bot is doing, and in which channels")
    async def status(self, interaction: Interaction) -> None:
        values = await current_settings(self._actors, interaction)
        render = partial(status_text.status, interaction.guild, values)
        await self._relay(interaction, requests.GetStatus(), render)

    @app_commands.command(description="How much the bot said in each channel, and how it went down")
    async def stats(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.GetStats(), status_text.stats)

    @app_commands.command(description="Set the bot's mood")
    @app_commands.describe(mood="The new mood")
    async def mood(self, interaction: Interaction, mood: str) -> None:
        await self._relay(interaction, requests.SetMood(mood))

    @mood.autocomplete("mood")
    async def _moods(self, _interaction: Interaction, typed: str) -> list[Choice[str]]:
        return choices(MOODS, typed)

    @app_commands.command(description="Send the bot to sleep until an admin wakes it")
    async def sleep(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.Sleep())

    @app_commands.command(description="Wake the bot, also during its sleep hours")
    async def wake(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.Wake())

    @app_commands.command(description="Have the bot ignore a member, or everyone with a role")
    @app_commands.describe(who="A member or a role")
    async def ignore(self, interaction: Interaction, who: MemberOrRole) -> None:
        await self._relay(interaction, _ignoring(who, ignored=True))

    @app_commands.command(description="Have the bot stop ignoring a member or a role")
    @app_commands.describe(who="A member or a role")
    async def unignore(self, interaction: Interaction, who: MemberOrRole) -> None:
        await self._relay(interaction, _ignoring(who, ignored=False))

    @app_commands.command(description="Delete this server's remembered chat and notes. Asks first")
    async def forget(self, interaction: Interaction) -> None:
        await show(self._forget, interaction, await self._forget.question(interaction))

    @app_commands.command(description="Have the bot open a topic here, now")
    async def speak(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.SpeakNow(interaction.channel_id))

    @app_commands.command(description="Have the bot share a post from this server's feeds here")
    async def share(self, interaction: Interaction) -> None:
        await self._relay(interaction, requests.SharePost(interaction.channel_id))


def _ignoring(who: MemberOrRole, ignored: bool) -> requests.SetIgnored:
    if isinstance(who, discord.Role):
        return requests.SetIgnored("ignored_roles", who.id, who.name, ignored)
    return requests.SetIgnored("ignored_members", who.id, who.display_name, ignored)
