"""Which messages may get a reaction, and which emoji a guild allows."""

import random
import re
from collections.abc import Container, Mapping, Sequence

from models.chat.consent import Purpose, against_use
from models.chat.messages import ChatMessage
from models.emoji.choice import choose_emoji
from models.emoji.ranking import Ranking
from models.emoji.shortcodes import with_named_emoji
from models.guild.guild import Guild
from models.moment import HOUR
from models.reading.reading import Reading
from models.settings.guild_settings import GuildSettings
from models.why_not import Refusal

_WORD_BREAK = re.compile(r"[_\d]+|(?<=[a-z])(?=[A-Z])")
_SCAM = Refusal(
    "scam", "That message looks like spam or a scam, and a reaction would vouch for it."
)
_ALREADY_REACTED = Refusal("already_reacted", "The bot has already reacted to that message.")


def against_reaction(guild: Guild, message: ChatMessage, taken: Container[int]) -> Refusal | None:
    if message.reacted or message.id in taken:
        return _ALREADY_REACTED
    if message.author_id in guild.blockers:
        return Refusal("reaction_blocked", "That message's author has blocked the bot.")
    return against_use(guild, message, Purpose.REACTION)


def unreacted_and_young(
    guild: Guild, messages: Sequence[ChatMessage], now: float
) -> list[ChatMessage]:
    oldest = now - guild.settings.reaction_max_age_hours * HOUR
    return [message for message in messages if message.time > oldest and not message.reacted]


def against_content(reading: Reading) -> Refusal | None:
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
    favourites: Mapping[str, int] | None = None,
) -> str | Refusal:
    """An admin who `asked` for a reaction gets one even when the model is unsure."""
    if settings.silent_when_unsure and not ranking.sure and not asked:
        return Refusal("unsure", "The bot was not sure which emoji would fit.")
    emoji = choose_emoji(ranking, recent, rng, favourites)
    # `rank` has left the banned ones out, so only the fallback can be one.
    if not ranking.candidates and emoji in with_named_emoji(settings.banned_emoji):
        return Refusal("no_emoji", "No emoji that this server allows was left.")
    return emoji
