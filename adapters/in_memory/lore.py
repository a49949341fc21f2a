"""Lore that lives in memory."""

import itertools
from collections.abc import Iterator, Mapping

from actors.callbacks import Done
from models.memory.lore import (
    Embeddings,
    LoreSource,
    SourceSummary,
    SourceText,
    StoredPassage,
    source_key,
)


class _GuildLore:
    def __init__(self) -> None:
        self.sources: dict[str, tuple[LoreSource, range]] = {}
        self.passages: dict[int, StoredPassage] = {}


class MemoryLore:
    def __init__(self) -> None:
        self._guilds: dict[int, _GuildLore] = {}

    def may_hold(self, guild_id: int) -> bool:
        return bool(self._of(guild_id).sources)

    def summaries(self, guild_id: int, done: Done[tuple[SourceSummary, ...]]) -> None:
        done(tuple(source.summary for source, _ in self._of(guild_id).sources.values()))

    def text(self, guild_id: int, name: str, done: Done[SourceText | None]) -> None:
        source, _ = self._of(guild_id).sources.get(source_key(name), (None, ()))
        if source is None:
            done(None)
        else:
            done(SourceText.of(source.name, source.kind, source.text, source.passages[0]))

    def put(self, guild_id: int, source: LoreSource, done: Done[None]) -> None:
        self.remove(guild_id, source.name, lambda why_not: None)
        lore = self._guilds.setdefault(guild_id, _GuildLore())
        first = max(lore.passages, default=0) + 1
        lore.sources[source_key(source.name)] = source, range(first, first + len(source.passages))
        for number, passage in enumerate(source.passages, first):
            lore.passages[number] = StoredPassage(number, passage, Embeddings())
        done(None)

    def remove(self, guild_id: int, name: str, done: Done[None]) -> None:
        lore = self._of(guild_id)
        _, numbers = lore.sources.pop(source_key(name), (None, ()))
        for number in numbers:
            del lore.passages[number]
        done(None)

    def passages(
        self, guild_id: int, after: int, limit: int, done: Done[tuple[StoredPassage, ...]]
    ) -> None:
        done(tuple(itertools.islice(self._after(guild_id, after), limit)))

    def to_embed(
        self,
        guild_id: int,
        embedder: str,
        after: int,
        limit: int,
        done: Done[tuple[StoredPassage, ...]],
    ) -> None:
        done(tuple(itertools.islice(self._not_by(guild_id, embedder, after), limit)))

    def count_to_embed(self, guild_id: int, embedder: str, done: Done[int]) -> None:
        done(sum(1 for _ in self._not_by(guild_id, embedder, 0)))

    def set_embeddings(
        self, guild_id: int, by_number: Mapping[int, Embeddings], done: Done[None]
    ) -> None:
        passages = self._of(guild_id).passages
        for number in by_number.keys() & passages.keys():
            passages[number] = passages[number]._replace(embeddings=by_number[number])
        done(None)

    def _of(self, guild_id: int) -> _GuildLore:
        return self._guilds.get(guild_id) or _GuildLore()

    def _after(self, guild_id: int, after: int) -> Iterator[StoredPassage]:
        return (each for each in self._of(guild_id).passages.values() if each.number > after)

    def _not_by(self, guild_id: int, embedder: str, after: int) -> Iterator[StoredPassage]:
        later = self._after(guild_id, after)
        return (each for each in later if not each.embeddings.embedder.startswith(embedder))
