"""Where a server's lore is kept."""

from collections.abc import Mapping
from typing import Protocol

from actors.callbacks import Done
from models.memory.lore import Embeddings, LoreSource, SourceSummary, SourceText, StoredPassage


class LoreStore(Protocol):
    """Calls take effect in the order that they are made in. Names are compared by `source_key`."""

    def may_hold(self, guild_id: int) -> bool:
        """Answers from memory, so that a server without lore never waits for the database."""

    def summaries(self, guild_id: int, done: Done[tuple[SourceSummary, ...]]) -> None: ...

    def text(self, guild_id: int, name: str, done: Done[SourceText | None]) -> None: ...

    def put(self, guild_id: int, source: LoreSource, done: Done[None]) -> None:
        """Replaces any source of its name. If it fails, that one is kept."""

    def remove(self, guild_id: int, name: str, done: Done[None]) -> None:
        """If it fails it is tried again, and no later call finds the source."""

    def passages(
        self, guild_id: int, after: int, limit: int, done: Done[tuple[StoredPassage, ...]]
    ) -> None:
        """Those with the lowest numbers above `after`. Numbers start at 1."""

    def to_embed(
        self,
        guild_id: int,
        embedder: str,
        after: int,
        limit: int,
        done: Done[tuple[StoredPassage, ...]],
    ) -> None:
        """As `passages`, without those whose embedder's name starts with `embedder`."""

    def count_to_embed(self, guild_id: int, embedder: str, done: Done[int]) -> None: ...

    def set_embeddings(
        self, guild_id: int, by_number: Mapping[int, Embeddings], done: Done[None]
    ) -> None: ...
