"""Servers' names as people search for them, and as they tell two apart."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from actors.guilds import GuildSummary

_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200d\ufe0f]")  # and marks that cannot be seen
# Unicode does not take these apart into a plain letter and an accent.
_AS_TYPED = str.maketrans(
    dict(zip("łøđðħı’‘ʼ“”–—", "loddhi'''\"\"--", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


@lru_cache(maxsize=8192)  # each list of servers goes through every name
def searchable(name: str) -> str:
    """Without case, accents, fancy letters or extra spaces, so that "cafe" finds "Café"."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    return " ".join(plain.translate(_AS_TYPED).split())


def labels_of(guilds: list[GuildSummary]) -> dict[int, str]:
    """Each server's name, with its id if another server's name looks the same."""
    looks = [searchable(guild.info.name) for guild in guilds]
    uses = Counter(looks)
    return {
        info.id: info.name if uses[look] == 1 else f"{info.name} ({info.id})"
        for info, look in zip((guild.info for guild in guilds), looks, strict=True)
    }
