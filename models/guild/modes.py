"""What the bot does in a channel."""

from enum import StrEnum

from models.settings.guild_settings import GuildSettings


class Mode(StrEnum):
    FULL = "full"
    REACT_ONLY = "react-only"
    TALK_ONLY = "talk-only"
    OFF = "off"  # it answers a direct mention and no more
    SILENT = "silent"  # it reads nothing, not even a mention

    @property
    def talks(self) -> bool:
        return self in (Mode.FULL, Mode.TALK_ONLY)

    @property
    def reacts(self) -> bool:
        return self in (Mode.FULL, Mode.REACT_ONLY)

    @property
    def listens(self) -> bool:
        """Whether it reads messages that do not mention it."""
        return self not in (Mode.OFF, Mode.SILENT)

    @property
    def in_words(self) -> str:
        """Follows "the bot"."""
        return _IN_WORDS[self]


_IN_WORDS = {
    Mode.FULL: "reacts and talks",
    Mode.REACT_ONLY: "only reacts, and answers an @mention",
    Mode.TALK_ONLY: "talks and never reacts",
    Mode.OFF: "only answers an @mention",
    Mode.SILENT: "reads nothing and says nothing, even to an @mention",
}

MODE_SETTINGS = {
    Mode.FULL: "channels",
    Mode.REACT_ONLY: "react_only_channels",
    Mode.TALK_ONLY: "talk_only_channels",
    Mode.SILENT: "silent_channels",
}


def listed_modes(settings: GuildSettings) -> dict[int, Mode]:
    """In a channel that is in several lists, it does only what all of them allow."""
    modes = {id_: mode for mode, key in MODE_SETTINGS.items() for id_ in getattr(settings, key)}
    neither = set(settings.react_only_channels) & set(settings.talk_only_channels)
    return {id_: mode for id_, mode in modes.items() if id_ not in neither or mode is Mode.SILENT}
