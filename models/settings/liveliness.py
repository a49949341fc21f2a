"""Three ready-made answers to "how much should it do?"."""

from enum import StrEnum

from models.settings.guild_settings import GuildSettings, Values


class Liveliness(StrEnum):
    QUIET = "quiet"
    NORMAL = "normal"
    LIVELY = "lively"


# Scheduled reactions come by the clock, so in a slow channel any would soon cover every message.
_QUIET = {
    "reaction_probability": 0.1,
    "scheduled_reaction_probability": 0,
    "chattiness": 4,
    "open_topics": False,
    "engage_members": False,
}
_NORMAL = {key: GuildSettings.model_fields[key].default for key in _QUIET}
_LIVELY = _NORMAL | {
    "reaction_probability": 0.7,
    "scheduled_reaction_probability": 0.8,
    "chattiness": 36,
}

PRESETS: dict[Liveliness, Values] = {
    Liveliness.QUIET: _QUIET,
    Liveliness.NORMAL: _NORMAL,
    Liveliness.LIVELY: _LIVELY,
}
