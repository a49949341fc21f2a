"""Puts all the commands, and the menus that some of them open, on a client."""

from typing import Any

import discord
from discord import app_commands

from adapters.actor_system import ActorSystem
from adapters.config.host_settings import HostSettings
from adapters.discord import menus
from adapters.discord.admin_commands import AdminCommands
from adapters.discord.interactions import report_error
from adapters.discord.member_commands import add_member_commands
from adapters.discord.notes_menu import NotesMenu
from adapters.discord.react_commands import add_react_commands


def add_commands(
    client: discord.Client, actors: ActorSystem, host: HostSettings
) -> app_commands.CommandTree[Any]:
    tree = app_commands.CommandTree(
        client,
        allowed_contexts=app_commands.AppCommandContext(guild=True),
        # Installed for a user, the commands would show in servers that lack the bot.
        allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
    )
    tree.error(report_error)
    admin_commands, notes = AdminCommands(actors), NotesMenu(actors)
    tree.add_command(admin_commands)
    add_react_commands(tree, actors)
    add_member_commands(tree, actors, host, notes)
    menus.listen(client, [*admin_commands.menus, notes])
    return tree
