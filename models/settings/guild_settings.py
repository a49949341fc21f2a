"""The one settings model behind the file, the slash commands and the panel."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from models.errors import InputError
from models.settings.field_types import (
    Chance,
    EmojiDescriptions,
    EmojiList,
    Id,
    Ids,
    MessageText,
    Names,
    Number,
    OptionalId,
    PersonaOrText,
    ReplyLength,
    SleepHours,
    TimeZone,
    Words,
    setting_key,
)
from models.settings.macros import resolved
from models.settings.persona import MIKU, Persona
from models.settings.problems import explain as explain
from models.settings.problems import unknown_setting as unknown_setting

Values = Mapping[str, Any]
Source = Literal["default", "file", "changed"]

_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)

DANGER_MESSAGE = (
    "That sounds really heavy, and I'm glad you said it. I'm only a bot, so please talk to a "
    "person too: someone you trust, or a free helpline from <https://findahelpline.com>. "
    "If you or someone you know is in danger right now, please call your emergency number. 💙"
)
DANGER_FOLLOW_UP = (
    "This matters too much to leave to a bot. Please reach someone you trust, or a helpline from "
    "<https://findahelpline.com>, even just to talk. Nobody has to carry this alone. 💙"
)


_STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


class ChannelSettings(BaseModel):
    """What one channel has in place of the server's values. None follows the server."""

    model_config = _STRICT

    reaction_probability: Chance | None = None
    chattiness: Annotated[int, Number, Field(ge=0, le=200)] | None = None
    persona: PersonaOrText | None = None


class GuildSettings(BaseModel):
    model_config = _STRICT

    channels: Ids = Field((), description="Channels where the bot reacts and talks")
    react_only_channels: Ids = Field((), description="Channels where the bot only reacts")
    talk_only_channels: Ids = Field((), description="Channels where the bot talks and never reacts")
    silent_channels: Ids = Field((), description="Channels where the bot ignores even a mention")
    channel_settings: dict[Id, ChannelSettings] = Field(
        {}, max_length=500, description="Reaction rate, chattiness and persona for single channels"
    )
    ignored_members: Ids = Field((), description="Ids of members whom the bot ignores")
    ignored_roles: Ids = Field((), description="Ids of roles whose members the bot ignores")
    reaction_probability: Chance = Field(
        0.5, description="Share of new messages that the bot reacts to, such as 25%"
    )
    scheduled_reaction_probability: Chance = Field(
        0.5, description="Chance that the bot reacts to an earlier message each time it looks back"
    )
    reaction_interval_minutes: Annotated[float, Number] = Field(
        20,
        ge=0.01,
        le=10_080,
        description="Minutes between the bot's looks back at earlier messages",
    )
    reaction_history_messages: Annotated[int, Number] = Field(
        50, ge=1, le=100, description="How many of the newest messages the bot looks back at"
    )
    reaction_max_age_hours: Annotated[float, Number] = Field(
        12, gt=0, le=720, description="When looking back, skip messages older than this many hours"
    )
    silent_when_unsure: bool = Field(
        False,
        description="When no emoji clearly fits, skip the reaction instead of using a mild one",
    )
    banned_emoji: EmojiList = Field((), description="Emoji that the bot never reacts with")
    custom_emoji: bool = Field(
        False, description="Also react with this server's own emoji, judged by their names"
    )
    emoji_descriptions: EmojiDescriptions = Field(
        {}, description="Server emoji to use and what they mean: name=description; name=description"
    )
    chattiness: Annotated[int, Number] = Field(
        12, ge=0, le=200, description="Most times in a day that the bot speaks without being asked"
    )
    open_topics: bool = Field(True, description="Open a topic when a channel has gone quiet")
    replies_per_minute: Annotated[int, Number] = Field(
        6, ge=1, le=60, description="Most replies to one person in a minute"
    )
    follow_ups: Annotated[int, Number] = Field(
        6,
        ge=0,
        le=50,
        description="Most answers in a row to a member who keeps talking without naming the bot",
    )
    reply_length: ReplyLength = Field(
        "short", description="How much the bot says: short, medium or long"
    )
    blocked_words: Words = Field((), description="Words and phrases that the bot never posts")
    memory: bool = Field(True, description="Keep the notes that members ask the bot to remember")
    pictures: bool = Field(False, description="Look at pictures and GIFs with a local model")
    engage_members: bool = Field(
        True, description="Greet regulars who come online or start a game or song"
    )
    rotate_moods: bool = Field(True, description="Drift to another mood every hour")
    mood_in_nickname: bool = Field(False, description="Show the mood's emoji in the nickname")
    nickname_follows_persona: bool = Field(
        False, description="Use the persona's name as the bot's nickname"
    )
    time_zone: TimeZone = Field(
        "UTC", description="The time zone for sleep hours and dates, such as Europe/Berlin"
    )
    sleep_hours: SleepHours = Field(None, description="When the bot sleeps, such as 23:00-07:00")
    persona: PersonaOrText = Field(MIKU, description="The bot's name and character")
    feeds: Names = Field((), description="Which of the host's feeds the bot shares posts from")
    bridges: Ids = Field((), description="Ids of webhooks whose messages count as people's")
    danger_message: MessageText = Field(
        DANGER_MESSAGE, description="The bot's answer to talk of suicide or self-harm"
    )
    danger_follow_up: MessageText = Field(
        DANGER_FOLLOW_UP, description="The bot's answer to that member's next messages"
    )
    danger_alert_channel: OptionalId = Field(
        None,
        description="Id of a moderators' channel that gets a link to talk of suicide or self-harm",
    )
    shadow: bool = Field(
        False, description="Trial mode: the bot decides and logs as usual, but posts nothing"
    )

    def in_channel(self, channel_id: int) -> "GuildSettings":
        own = self.channel_settings.get(channel_id)
        if own is None:
            return self
        return self.model_copy(update={key: value for key, value in own if value is not None})


@dataclass(frozen=True)
class SettingsFile:
    """What the host's operator has set, beneath the changes made in Discord or the panel."""

    defaults: Values = field(default_factory=dict)
    guilds: Mapping[int, Values] = field(default_factory=dict)
    feed_names: tuple[str, ...] = ()
    context_tokens: int = 4096

    def resolve(self, guild_id: int, changed: Values) -> GuildSettings:
        return GuildSettings.model_validate({**self._values(guild_id), **changed})

    def source(self, guild_id: int, changed: Values, key: str) -> Source:
        if key in changed:
            return "changed"
        return "file" if key in self._values(guild_id) else "default"

    def check(self, values: Values, place: str = "") -> dict[str, Any]:
        """Returns the values in their stored form, or raises InputError."""
        values = {setting_key(key): value for key, value in values.items()}
        try:
            settings = GuildSettings.model_validate(values)
        except ValidationError as error:
            raise InputError(place + explain(error, GuildSettings.model_fields)) from None
        for name in settings.feeds:
            if name not in self.feed_names:
                offered = ", ".join(self.feed_names) or "none yet; the host lists them in [feeds]"
                raise InputError(f"{place}feeds: there is no feed '{name}'. Feeds: {offered}.")
        personas = [settings.persona, *(own.persona for own in settings.channel_settings.values())]
        try:
            for persona in filter(None, personas):
                resolved(persona, _ANY_DAY, 0).check_fits(self.context_tokens)
        except InputError as error:
            raise InputError(f"{place}persona: {error}") from None
        return settings.model_dump(mode="json", include=set(values))

    def _values(self, guild_id: int) -> Values:
        return {**self.defaults, **self.guilds.get(guild_id, {})}


def keeping_persona(values: Values, current: Persona) -> Values:
    """Fills in the parts of the persona that a change leaves out, so that none is lost."""
    values = {setting_key(key): value for key, value in values.items()}
    given = values.get("persona")
    if isinstance(given, str):
        given = {"name": MIKU.name, "description": given}
    if not isinstance(given, dict):
        return values
    # Nobody chose the built-in persona's examples, so another character does not take them over.
    is_new = given.get("description", current.description) != current.description
    built_in = {"examples"} if is_new and current.examples == MIKU.examples else set()
    return {**values, "persona": current.model_dump(exclude=built_in) | given}
