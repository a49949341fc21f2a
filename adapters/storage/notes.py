"""Members' notes in the database."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from typing import Any

import sqlalchemy as sa

from actors.callbacks import Done
from adapters.storage.schema import notes as table
from adapters.storage.statement_queue import StatementQueue
from models.memory.notes import MemberNote, WhichNotes
from models.why_not import Refusal

_REMOVED = Refusal("unknown_guild", "The bot is no longer in that server.")
_NOTE_COLUMNS = [table.c[field.name] for field in fields(MemberNote)]


class SqlNotes:
    def __init__(
        self, statements: StatementQueue, guild_ids: set[int], is_removed: Callable[[int], bool]
    ) -> None:
        self._statements, self._is_removed = statements, is_removed
        self._may_have_notes = guild_ids  # every deleted message anywhere asks for an erasure

    def load(self, guild_id: int, owner_id: int, done: Done[tuple[MemberNote, ...]]) -> None:
        def read(connection: sa.Connection) -> tuple[MemberNote, ...]:
            own = sa.select(*_NOTE_COLUMNS).where(_covered(guild_id, WhichNotes(owner_id)))
            return tuple(map(_note, connection.execute(own.order_by(table.c.time, table.c.id))))

        if guild_id in self._may_have_notes:
            self._statements.run(read, done)
        else:
            done(())

    def save(self, guild_id: int, notes: Sequence[MemberNote], done: Done[None]) -> None:
        rows = {note.id: _row(guild_id, note) for note in notes}

        def write(connection: sa.Connection) -> Refusal | None:
            if self._is_removed(guild_id):
                return _REMOVED
            if rows:
                replaced = _covered(guild_id, WhichNotes(ids=frozenset(rows)))
                if connection.execute(table.delete().where(replaced)).rowcount:
                    self._statements.erased = True  # so the old text leaves the files too
                connection.execute(table.insert(), list(rows.values()))
            return None

        self._may_have_notes.add(guild_id)
        self._statements.run(write, done)

    def erase(self, guild_id: int, which: WhichNotes, done: Done[int] | None = None) -> None:
        def delete(connection: sa.Connection) -> int:
            covered = _covered(guild_id, which)
            # Looking first takes no write lock, and nearly always finds nothing.
            if not connection.scalar(sa.select(sa.exists().where(covered))):
                return 0
            return connection.execute(table.delete().where(covered)).rowcount

        if guild_id in self._may_have_notes:
            self._statements.erase(delete, done)
        elif done:
            done(0)

    def count(self, guild_id: int, done: Done[int]) -> None:
        def read(connection: sa.Connection) -> int:
            counted = sa.select(sa.func.count()).where(table.c.guild_id == guild_id)
            return connection.execute(counted).scalar_one()

        if guild_id in self._may_have_notes:
            self._statements.run(read, done)
        else:
            done(0)


def _covered(guild_id: int, which: WhichNotes) -> sa.ColumnElement[bool]:
    parts = [table.c.guild_id == guild_id]
    if which.owner_id is not None:
        parts.append(table.c.owner_id == which.owner_id)
    if which.ids is not None:
        parts.append(table.c.id.in_(_written_out(which.ids)))
    if which.message_ids is not None:
        parts.append(table.c.message_id.in_(_written_out(which.message_ids)))
    if which.channel_ids is not None:
        channels = _written_out(which.channel_ids)
        parts.append(table.c.channel_id.in_(channels) | table.c.parent_id.in_(channels))
    return sa.and_(*parts)


def _written_out(ids: frozenset[int]) -> sa.BindParameter[Any]:
    """As numbers in the statement, since the databases limit how many values may be bound."""
    return sa.bindparam(None, list(ids), sa.BigInteger, expanding=True, literal_execute=True)


def _row(guild_id: int, note: MemberNote) -> dict[str, object]:
    return asdict(note) | {"guild_id": guild_id, "text": note.text.encode(errors="surrogatepass")}


def _note(row: sa.Row[Any]) -> MemberNote:
    return MemberNote(**row._asdict() | {"text": row.text.decode(errors="surrogatepass")})
