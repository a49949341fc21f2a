"""Which messages may get a reaction, and which emoji a guild allows."""

import random
import re
from collections.abc import Container, Sequence

from models.chat.messages import ChatMessage, Failure
from models.emoji.choice import choose_emoji
from models.emoji.ranking import Ranking
from models.guild.guild import Guild, Mode
from models.moment import HOUR
from models.reading.reading import Reading
from models.settings.guild_settings import GuildSettings

NOT_ENABLED = Failure(
    "channel_not_enabled", "That channel is not enabled. Enable it with /guildmate channel."
)
_WORD_BREAK = re.compile(r"[_\d]+|(?<=[a-z])(?=[A-Z])")
_SCAM = Failure(
    "scam", "That message looks like spam or a scam, and a reaction would vouch for it."
)
_ALREADY_REACTED = Failure("already_reacted", "It has already reacted to that message.")


def against_reaction(
    guild: Guild, message: ChatMessage, taken: Container[int], blockers: Container[int]
) -> Failure | None:
    if message.reacted or message.id in taken:
        return _ALREADY_REACTED
    if guild.mode(message.channel_id, message.parent_id) is Mode.OFF:
        return NOT_ENABLED
    if not guild.listens_to(message):
        return Failure("not_a_listener", "It leaves bots and members who opted out alone.")
    if not message.text:
        return Failure("no_text", "That message has no text to react to.")
    if message.author_id in blockers:
        return Failure("reaction_blocked", "That message's author has blocked it.")
    return None


def unreacted_and_young(
    guild: Guild, messages: Sequence[ChatMessage], now: float
) -> list[ChatMessage]:
    oldest = now - guild.settings.reaction_max_age_hours * HOUR
    return [message for message in messages if message.time > oldest and not message.reacted]


def against_content(reading: Reading) -> Failure | None:
    return _SCAM if reading.is_scam else None


def custom_labels(guild: Guild) -> dict[str, str]:
    """For each of its own emoji that a guild allows, "name:id" and the words that describe it."""
    settings = guild.settings
    if not (settings.custom_emoji or settings.emoji_descriptions):
        return {}
    banned = {name.lower() for name in settings.banned_emoji}
    described = {name.lower(): about for name, about in settings.emoji_descriptions.items()}
    return {
        f"{name}:{emoji_id}": described.get(name.lower())
        or _WORD_BREAK.sub(" ", name).strip().lower()
        for name, emoji_id in guild.info.emoji.items()
        if name.lower() not in banned and (settings.custom_emoji or name.lower() in described)
    }


def settle_on(
    ranking: Ranking,
    settings: GuildSettings,
    recent: Sequence[str],
    rng: random.Random,
    asked: bool = False,
) -> str | Failure:
    """An admin who `asked` for a reaction gets one even when the model is unsure."""
    if settings.silent_when_unsure and not ranking.sure and not asked:
        return Failure("unsure", "It was not sure which emoji would fit.")
    emoji = choose_emoji(ranking, recent, rng)
    if emoji in settings.banned_emoji:
        return Failure("no_emoji", "No emoji that this server allows was left.")
    return emoji
