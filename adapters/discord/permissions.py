"""The permissions that the bot needs, and which of them it lacks."""

from collections.abc import Iterable

import discord

from actors.ports import Use

_READ = ("view_channel", "read_message_history")
NEEDED: dict[Use, tuple[str, ...]] = {
    "read": _READ,
    "react": (*_READ, "add_reactions"),
    "send": ("view_channel", "send_messages"),
}
_IN_THREADS = {"send_messages": "send_messages_in_threads"}


def invite_link(application_id: int) -> str:
    names = [*NEEDED["react"], *NEEDED["send"], *_IN_THREADS.values()]
    wanted = discord.Permissions(**dict.fromkeys(names, True))
    return discord.utils.oauth_url(application_id, permissions=wanted)


def missing(channel: discord.abc.GuildChannel | discord.Thread, uses: Iterable[Use]) -> list[str]:
    """By the names that Discord's settings show."""
    granted = channel.permissions_for(channel.guild.me)
    names = list(dict.fromkeys(name for use in uses for name in NEEDED[use]))
    if isinstance(channel, discord.Thread | discord.ForumChannel):
        names = [_IN_THREADS.get(name, name) for name in names]
    lacking = [name for name in names if not getattr(granted, name)]
    return [name.replace("_", " ").title().replace(" In ", " in ") for name in lacking]
