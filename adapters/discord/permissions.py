"""The permissions that the bot needs, and which of them it lacks."""

from collections.abc import Iterable
from functools import lru_cache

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


def missing(
    channel: discord.abc.GuildChannel | discord.Thread, uses: Iterable[Use]
) -> tuple[str, ...]:
    """By the names that Discord's settings show."""
    return _missing(
        channel.permissions_for(channel.guild.me).value,
        tuple(uses),
        in_threads=isinstance(channel, discord.Thread | discord.ForumChannel),
        in_voice=isinstance(channel, discord.VoiceChannel | discord.StageChannel),
    )


def is_public(channel: discord.abc.GuildChannel) -> bool:
    """Whether every member can read it."""
    needed = ["view_channel"]
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
        needed.append("connect")
    everyone = channel.permissions_for(channel.guild.default_role)
    return all(getattr(everyone, name) for name in needed) and not any(
        getattr(overwrite, name) is False
        for overwrite in channel.overwrites.values()
        for name in needed
    )


@lru_cache(maxsize=1024)  # so that the channels of thousands of servers share a few tuples
def _missing(
    granted_bits: int, uses: tuple[Use, ...], in_threads: bool, in_voice: bool
) -> tuple[str, ...]:
    granted = discord.Permissions(granted_bits)
    if not granted.view_channel:
        return ("View Channel",)  # Discord withholds the rest of such a channel's permissions
    names = list(dict.fromkeys(name for use in uses for name in NEEDED[use]))
    if in_threads:
        names = [_IN_THREADS.get(name, name) for name in names]
    if in_voice and "read_message_history" in names:
        names.append("connect")
    lacking = [name for name in names if not getattr(granted, name)]
    return tuple(name.replace("_", " ").title().replace(" In ", " in ") for name in lacking)
