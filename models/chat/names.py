"""Whether a text calls the bot by one of its names."""

import re
from functools import lru_cache

from models.guild.guild import Guild

_LINK = re.compile(r"https?://\S+")


def own_names(guild: Guild) -> tuple[str, ...]:
    return tuple(dict.fromkeys((guild.settings.persona.name, guild.info.bot_name)))


def is_named(guild: Guild, text: str) -> bool:
    names = _name_pattern(*own_names(guild))
    return bool(names.search(text) and names.search(_LINK.sub("", text)))


@lru_cache(maxsize=4096)
def _name_pattern(*names: str) -> re.Pattern[str]:
    either = "|".join(map(re.escape, dict.fromkeys(names)))
    # Word edges are those of spaced scripts, so "Mikuちゃん" counts; ":miku:" is an emoji.
    letter = r"[0-9_a-zÀ-ԯ]"
    return re.compile(rf"(?<!{letter})(?<!:)(?:{either})(?!{letter})", re.IGNORECASE)
