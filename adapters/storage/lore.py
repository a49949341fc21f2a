"""Servers' lore in the database."""

from collections.abc import Mapping
from functools import partial

import sqlalchemy as sa
from pydantic import TypeAdapter

from actors.callbacks import Done
from adapters.storage.schema import metadata, padding
from adapters.storage.statements import Statements
from models.memory.lore import (
    Embeddings,
    Kind,
    LoreSource,
    Passage,
    SourceSummary,
    SourceText,
    StoredPassage,
    source_key,
)

sources = sa.Table(
    "lore_sources",
    metadata,
    sa.Column("guild_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("key", sa.Text, primary_key=True),  # models.memory.lore.source_key
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("first_number", sa.BigInteger, nullable=False),  # its passages follow on from this
    sa.Column("passages", sa.Integer, nullable=False),
    sa.Column("characters", sa.Integer, nullable=False),
    padding(),
    sa.Column("text", sa.Text, nullable=False),
    info={"kept_for_grace_period": True},
)

passages = sa.Table(
    "lore_passages",
    metadata,
    sa.Column("guild_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("embedder", sa.Text, nullable=False),
    padding(),
    sa.Column("passage", sa.Text, nullable=False),  # models.memory.lore.Passage as JSON
    sa.Column("embedding", sa.LargeBinary, nullable=False),
    sa.Column("part_embeddings", sa.LargeBinary, nullable=False),
    info={"kept_for_grace_period": True},
)

_PASSAGE = TypeAdapter(Passage)


class SqlLore:
    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._guilds_with_lore: set[int] | None = None  # until it has been read
        statements.run(self._find_guilds)

    def may_hold(self, guild_id: int) -> bool:
        return self._guilds_with_lore is None or guild_id in self._guilds_with_lore

    def summaries(self, guild_id: int, done: Done[tuple[SourceSummary, ...]]) -> None:
        def read(connection: sa.Connection) -> tuple[SourceSummary, ...]:
            columns = sa.select(*sources.c["name", "kind", "passages", "characters"])
            rows = connection.execute(columns.where(sources.c.guild_id == guild_id))
            return tuple(
                SourceSummary(r.name, Kind(r.kind), r.passages, r.characters) for r in rows
            )

        self._statements.run(read, done)

    def text(self, guild_id: int, name: str, done: Done[SourceText | None]) -> None:
        def read(connection: sa.Connection) -> SourceText | None:
            row = connection.execute(sources.select().where(_named(guild_id, name))).first()
            if row is None:
                return None
            (first,) = _read(_after(guild_id, row.first_number - 1), 1, connection)
            return SourceText.of(row.name, Kind(row.kind), row.text, first.passage)

        self._statements.run(read, done)

    def put(self, guild_id: int, source: LoreSource, done: Done[None]) -> None:
        def write(connection: sa.Connection) -> None:
            _delete(guild_id, source.name, connection)
            _insert(guild_id, source, connection)
            if self._guilds_with_lore is not None:
                self._guilds_with_lore.add(guild_id)

        self._statements.run(write, done)
        # The earlier version leaves the database's files only after an erasure that changes a row.
        touch = sources.update().where(_named(guild_id, source.name)).values(kind=sources.c.kind)
        self._statements.erase(lambda connection: connection.execute(touch).rowcount)

    def remove(self, guild_id: int, name: str, done: Done[None]) -> None:
        def delete(connection: sa.Connection) -> None:
            _delete(guild_id, name, connection)
            if self._guilds_with_lore and not _read(_after(guild_id, 0), 1, connection):
                self._guilds_with_lore.discard(guild_id)

        self._statements.erase(delete, done)

    def passages(
        self, guild_id: int, after: int, limit: int, done: Done[tuple[StoredPassage, ...]]
    ) -> None:
        self._statements.run(partial(_read, _after(guild_id, after), limit), done)

    def to_embed(
        self,
        guild_id: int,
        embedder: str,
        after: int,
        limit: int,
        done: Done[tuple[StoredPassage, ...]],
    ) -> None:
        which = _after(guild_id, after) & _not_by(embedder)
        self._statements.run(partial(_read, which, limit), done)

    def count_to_embed(self, guild_id: int, embedder: str, done: Done[int]) -> None:
        which = _after(guild_id, 0) & _not_by(embedder)
        counted = sa.select(sa.func.count()).where(which)
        self._statements.run(lambda connection: connection.execute(counted).scalar_one(), done)

    def set_embeddings(
        self, guild_id: int, by_number: Mapping[int, Embeddings], done: Done[None]
    ) -> None:
        def write(connection: sa.Connection) -> None:
            which = (passages.c.guild_id == guild_id) & (passages.c.number == sa.bindparam("which"))
            rows = [{"which": number, **_columns(each)} for number, each in by_number.items()]
            connection.execute(passages.update().where(which), rows)

        self._statements.run(write, done)

    def _find_guilds(self, connection: sa.Connection) -> None:
        self._guilds_with_lore = set(connection.scalars(sa.select(sources.c.guild_id).distinct()))


def _named(guild_id: int, name: str) -> sa.ColumnElement[bool]:
    return (sources.c.guild_id == guild_id) & (sources.c.key == source_key(name))


def _after(guild_id: int, number: int) -> sa.ColumnElement[bool]:
    return (passages.c.guild_id == guild_id) & (passages.c.number > number)


def _not_by(embedder: str) -> sa.ColumnElement[bool]:
    return ~passages.c.embedder.startswith(embedder, autoescape=True)


def _columns(embeddings: Embeddings) -> dict[str, object]:
    return dict(zip(("embedder", "embedding", "part_embeddings"), embeddings, strict=True))


def _read(
    which: sa.ColumnElement[bool], limit: int, connection: sa.Connection
) -> tuple[StoredPassage, ...]:
    columns = passages.c["number", "embedder", "passage", "embedding", "part_embeddings"]
    rows = connection.execute(sa.select(*columns).where(which).order_by("number").limit(limit))
    return tuple(
        StoredPassage(
            row.number,
            _PASSAGE.validate_json(row.passage),
            Embeddings(row.embedder, row.embedding, row.part_embeddings),
        )
        for row in rows
    )


def _delete(guild_id: int, name: str, connection: sa.Connection) -> None:
    found = sa.select(sources.c.first_number, sources.c.passages).where(_named(guild_id, name))
    for first, count in connection.execute(found).all():
        own = _after(guild_id, first - 1) & (passages.c.number < first + count)
        connection.execute(passages.delete().where(own))
        connection.execute(sources.delete().where(_named(guild_id, name)))


def _insert(guild_id: int, source: LoreSource, connection: sa.Connection) -> None:
    last = connection.scalar(sa.select(sa.func.max(passages.c.number)).where(_after(guild_id, 0)))
    first = (last or 0) + 1
    connection.execute(
        sources.insert().values(
            guild_id=guild_id,
            key=source_key(source.name),
            name=source.name,
            kind=source.kind.value,
            first_number=first,
            passages=len(source.passages),
            characters=len(source.text),
            text=source.text,
        )
    )
    rows = [
        {
            "guild_id": guild_id,
            "number": number,
            "passage": _PASSAGE.dump_json(passage, exclude_defaults=True).decode(),
            **_columns(Embeddings()),
        }
        for number, passage in enumerate(source.passages, first)
    ]
    connection.execute(passages.insert(), rows)
