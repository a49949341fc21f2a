"""Servers' names as people search for them, and as they tell two apart."""

import re
import unicodedata
from collections import Counter

from actors.guilds import GuildSummary

_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200d\ufe0f]")  # and marks that cannot be seen
# Unicode does not take these apart into a plain letter and an accent.
_AS_TYPED = str.maketrans(
    dict(zip("łøđðħı’‘ʼ“”–—", "loddhi'''\"\"--", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)


def searchable(name: str) -> str:
    """Without case, accents, fancy letters or extra spaces, so that "cafe" finds "Café"."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold())
    return " ".join(plain.translate(_AS_TYPED).split())


class ServerNames:
    def __init__(self, guilds: list[GuildSummary]) -> None:
        names = {guild.info.id: guild.info.name for guild in guilds}
        looks = {id_: searchable(name) for id_, name in names.items()}
        self._in_order = sorted((look, id_) for id_, look in looks.items())
        uses = Counter(looks.values())
        # With its id, if another server's name looks the same.
        self.labels = {
            id_: name if uses[looks[id_]] == 1 else f"{name} ({id_})" for id_, name in names.items()
        }

    def search(self, typed: str) -> list[int]:
        """Ids, in the order of the names."""
        wanted = searchable(typed)
        typed_id = int(wanted) if wanted.isdecimal() else None
        return [id_ for look, id_ in self._in_order if wanted in look or id_ == typed_id]
