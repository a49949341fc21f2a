"""Which permissions the bot lacks for what it is meant to do in a channel, in words."""

import discord

from actors.ports import Use
from adapters.discord import permissions
from models.guild.modes import Mode

_USES: dict[Mode, tuple[Use, ...]] = {
    Mode.FULL: ("react", "send"),
    Mode.REACT_ONLY: ("react",),
    Mode.TALK_ONLY: ("read", "send"),
}


def missing_permissions(guild: discord.Guild | None, channel_id: int, mode: Mode) -> str:
    """A warning, or nothing."""
    channel = guild.get_channel(channel_id) if guild else None
    lacking = permissions.missing(channel, _USES.get(mode, ())) if channel else []
    if not lacking:
        return ""
    return f"⚠️ The bot needs these permissions in <#{channel_id}>: {', '.join(lacking)}."
