"""The nickname that the bot gives itself in a guild."""

from models.guild.guild import Guild

_LIMIT = 32  # Discord's
_ROOM_FOR_MOOD = 3


def wanted_nickname(guild: Guild, wall: float) -> str | None:
    """None leaves it with its account's name."""
    name = guild.settings.persona.name
    if guild.settings.mood_in_nickname:
        return f"{name[: _LIMIT - _ROOM_FOR_MOOD]} {guild.mood(wall).emoji}"
    return name[:_LIMIT].rstrip() if guild.settings.nickname_follows_persona else None
