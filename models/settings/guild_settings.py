"""The one settings model behind the file, the slash commands and the panel."""

import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from difflib import get_close_matches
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

    channels: Ids = Field((), description="Channels where it reacts and talks")
    react_only_channels: Ids = Field((), description="Channels where it only reacts")
    talk_only_channels: Ids = Field((), description="Channels where the bot talks and never reacts")
    silent_channels: Ids = Field((), description="Channels where the bot ignores even a mention")
    channel_settings: dict[Id, ChannelSettings] = Field(
        {}, max_length=500, description="Reaction rate, chattiness and persona for single channels"
    )
    ignored_members: Ids = Field((), description="Ids of members whom the bot ignores")
    ignored_roles: Ids = Field((), description="Ids of roles whose members the bot ignores")
    reaction_probability: Chance = Field(0.5, description="Share of new messages that it reacts to")
    scheduled_reaction_probability: Chance = Field(
        0.5, description="Chance of reacting to an earlier message at each interval"
    )
    reaction_interval_minutes: Annotated[float, Number] = Field(
        20, ge=0.01, le=10_080, description="Minutes between scheduled reactions"
    )
    reaction_history_messages: Annotated[int, Number] = Field(
        50, ge=1, le=100, description="How many of the newest messages it chooses from"
    )
    reaction_max_age_hours: Annotated[float, Number] = Field(
        12, gt=0, le=720, description="Older messages get no scheduled reaction"
    )
    silent_when_unsure: bool = Field(False, description="No reaction in place of a mild one")
    banned_emoji: EmojiList = Field((), description="Emoji it never reacts with")
    custom_emoji: bool = Field(False, description="Also use all of this server's emoji, by name")
    emoji_descriptions: EmojiDescriptions = Field(
        {}, description="Server emoji to use and what they mean: name=description; name=description"
    )
    chattiness: Annotated[int, Number] = Field(
        12, ge=0, le=200, description="Most unprompted messages in a day"
    )
    open_topics: bool = Field(True, description="Open a topic when a channel has gone quiet")
    replies_per_minute: Annotated[int, Number] = Field(
        6, ge=1, le=60, description="Most replies to one person in a minute"
    )
    follow_ups: Annotated[int, Number] = Field(
        6, ge=0, le=50, description="Most answers in a row to lines that do not name it"
    )
    reply_length: ReplyLength = Field(
        "short", description="How much it says: short, medium or long"
    )
    blocked_words: Words = Field((), description="Words and phrases that it never posts")
    memory: bool = Field(True, description="Keep the notes that members ask the bot to remember")
    pictures: bool = Field(False, description="Look at pictures and GIFs with a local model")
    engage_members: bool = Field(
        True, description="Greet regulars who come online or start a game or song"
    )
    rotate_moods: bool = Field(True, description="Drift to another mood every hour")
    mood_in_nickname: bool = Field(False, description="Show the mood's emoji in the nickname")
    nickname_follows_persona: bool = Field(
        False, description="Use the persona's name as its nickname"
    )
    time_zone: TimeZone = Field("UTC", description="For sleep hours, such as Europe/Berlin")
    sleep_hours: SleepHours = Field(None, description="When it sleeps, such as 23:00-07:00")
    persona: PersonaOrText = Field(MIKU, description="Its name and character")
    feeds: Names = Field((), description="Which of the host's feeds it shares posts from")
    bridges: Ids = Field((), description="Ids of webhooks whose messages count as people's")
    danger_message: MessageText = Field(
        DANGER_MESSAGE, description="Its answer to talk of suicide or self-harm"
    )
    danger_follow_up: MessageText = Field(
        DANGER_FOLLOW_UP, description="Its answer to that member's next messages"
    )
    danger_alert_channel: OptionalId = Field(
        None, description="Id of a moderators' channel that gets a link to such a message"
    )
    shadow: bool = Field(False, description="Decide and log as usual, but post nothing")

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


def explain(error: ValidationError, known_keys: Iterable[str]) -> str:
    """The first problem as one line that starts with the field's name."""
    problem = error.errors()[0]
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        return unknown_setting(key, known_keys)
    if problem["type"] == "missing":
        return f"{key}: this is required."
    cause = problem["msg"].removeprefix("Value error, ")
    cause = f"{cause[0].lower()}{cause[1:]}"
    return f"{key}: {cause} (got {reprlib.repr(problem['input'])})." if key else f"{cause}."


def unknown_setting(key: str, known_keys: Iterable[str]) -> str:
    close = get_close_matches(key[:80], list(known_keys), n=1)
    remedy = f"Did you mean {close[0]}?" if close else "Remove it, or see docs/settings.md."
    return f"{key[:80]}: there is no such setting. {remedy}"
