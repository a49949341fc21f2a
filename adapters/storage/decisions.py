"""Each server's recent decisions in the database. No row holds text, a name or a member's id."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple

import sqlalchemy as sa

from actors.callbacks import Done
from adapters.storage.schema import metadata
from adapters.storage.statements import Statements

EXPIRED_AT_ONCE = 500  # a save may have to wait for one statement, so each is kept short


class Kind(IntEnum):
    """A row can only be pushed out by newer ones of its own kind. The numbers are stored."""

    UNDER_WAY = 1  # replaced by a row with the same id once the outcome is known
    IDLE = 2  # a timer or a presence change that led to nothing
    PASSED_OVER = 3  # a message that was not meant for the bot, and got no answer or no reaction
    REACTED = 4
    SPOKE = 5
    HELD_BACK = 6  # it was addressed, was asked or had begun, and did not act; or an alert
    FAILED = 7
    CHANGED = 8  # a command, or another event in the server


ROUTINE = (Kind.IDLE, Kind.PASSED_OVER)
KEPT_PER_GUILD = {
    Kind.UNDER_WAY: 100,
    Kind.IDLE: 20,
    Kind.PASSED_OVER: 1000,
    Kind.REACTED: 300,
    Kind.SPOKE: 500,
    Kind.HELD_BACK: 500,
    Kind.FAILED: 100,
    Kind.CHANGED: 100,
}


class Row(NamedTuple):
    guild_id: int
    kind: Kind
    id: int  # when it was decided, in microseconds since the epoch
    event: str  # as in the log
    level: str
    reason: str  # the rule that had the last word
    detail: str = ""
    trigger: str | None = None
    action: str | None = None
    channel_id: int | None = None  # for a thread, its parent
    thread_id: int | None = None
    message_id: int | None = None
    sent_id: int | None = None
    emoji: str | None = None
    latency_ms: float | None = None
    shadow: bool = False


class Search(NamedTuple):
    limit: int
    after: int = 0  # ids
    before: int | None = None
    guild_id: int | None = None
    channel_id: int | None = None  # needs `guild_id`, as no index has it
    reason: str | None = None
    message_id: int | None = None  # a member's message, or the bot's own
    routine: bool = True


class Found(NamedTuple):
    rows: list[Row]  # newest first
    reasons: list[str]  # all that the guild's rows have, if the search named a guild


def _index_where_given(column: str) -> sa.Index:
    given = sa.text(f"{column} IS NOT NULL")
    return sa.Index(f"decisions_by_{column}", column, sqlite_where=given, postgresql_where=given)


decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("guild_id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("kind", sa.SmallInteger, primary_key=True, autoincrement=False),
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("level", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False),
    sa.Column("trigger", sa.Text),
    sa.Column("action", sa.Text),
    sa.Column("channel_id", sa.BigInteger),
    sa.Column("thread_id", sa.BigInteger),
    sa.Column("message_id", sa.BigInteger),
    sa.Column("sent_id", sa.BigInteger),
    sa.Column("emoji", sa.Text),
    sa.Column("latency_ms", sa.Double),
    sa.Column("shadow", sa.Boolean, nullable=False),
    sa.Index("decisions_by_time", "kind", "id"),
    sa.Index("decisions_by_reason", "reason", "kind", "id"),
    _index_where_given("message_id"),
    _index_where_given("sent_id"),
    sqlite_with_rowid=False,  # which keeps one guild's rows together
)
_c = decisions.c


def _id_after_newest(count: Any, *where: sa.ColumnElement[bool]) -> sa.ScalarSelect[Any]:
    ids = sa.select(_c.id).where(*where).order_by(_c.id.desc())
    return ids.limit(1).offset(count).correlate(None).scalar_subquery()


_OF_KIND = (_c.guild_id == sa.bindparam("guild"), _c.kind == sa.bindparam("of_kind"))
_DELETE_ONE = decisions.delete().where(*_OF_KIND, _c.id == sa.bindparam("row"))
_DELETE_OLDEST = decisions.delete().where(
    *_OF_KIND, _c.id <= _id_after_newest(sa.bindparam("kept"), *_OF_KIND)
)


class SqlDecisions:
    def __init__(
        self,
        statements: Statements,
        is_removed: Callable[[int], bool] = lambda guild_id: False,
        most_rows: int | None = None,  # of all guilds together
    ) -> None:
        self._statements, self._is_removed, self._most_rows = statements, is_removed, most_rows

    def add(self, rows: Sequence[Row], done: Done[None] | None = None) -> None:
        self._statements.run(partial(self._add, rows), done)

    def find(self, search: Search, done: Done[Found]) -> None:
        self._statements.run(partial(_find, search), done)

    def expire(self, before: int, done: Done[int]) -> None:
        """Deletes up to `EXPIRED_AT_ONCE` older rows, and tells how many."""
        key = (_c.guild_id, _c.kind, _c.id)
        old = sa.select(*key).where(_c.kind.in_(Kind), _c.id < before).limit(EXPIRED_AT_ONCE)
        delete = decisions.delete().where(sa.tuple_(*key).in_(old.correlate(None)))
        self._statements.erase(lambda connection: connection.execute(delete).rowcount, done)

    def forget(self, guild_id: int) -> None:
        delete = decisions.delete().where(_c.guild_id == guild_id)
        self._statements.erase(lambda connection: connection.execute(delete).rowcount)

    def _add(self, given: Sequence[Row], connection: sa.Connection) -> None:
        rows = [row for row in given if not self._is_removed(row.guild_id)]
        if not rows:
            return
        connection.execute(decisions.insert(), [row._asdict() for row in rows])
        if finished := [
            {"guild": row.guild_id, "of_kind": Kind.UNDER_WAY, "row": row.id}
            for row in rows
            if row.latency_ms is not None
        ]:
            connection.execute(_DELETE_ONE, finished)
        grown = [
            {"guild": guild_id, "of_kind": kind, "kept": KEPT_PER_GUILD[kind]}
            for guild_id, kind in {(row.guild_id, row.kind) for row in rows}
        ]
        connection.execute(_DELETE_OLDEST, grown)
        if self._most_rows:
            connection.execute(decisions.delete().where(_c.id <= _id_after_newest(self._most_rows)))


def _find(search: Search, connection: sa.Connection) -> Found:
    rows = [Row._make(row) for row in connection.execute(_select(search))]
    if search.guild_id is None:
        return Found(rows, [])
    reasons = sa.select(_c.reason).where(_c.guild_id == search.guild_id).distinct()
    return Found(rows, list(connection.scalars(reasons)))


def _select(search: Search) -> sa.Select[Any]:
    kinds = [kind for kind in Kind if search.routine or kind not in ROUTINE]
    wanted = {"guild_id": search.guild_id, "channel_id": search.channel_id, "reason": search.reason}
    matching = decisions.select().where(_c.id > search.after)
    matching = matching.filter_by(**{k: v for k, v in wanted.items() if v is not None})
    if search.before is not None:
        matching = matching.where(_c.id < search.before)
    if search.message_id is None:
        # Each kind's newest come straight from an index, however many rows the others have.
        parts = [
            matching.where(_c.kind == kind).order_by(_c.id.desc()).limit(search.limit)
            for kind in kinds
        ]
    else:
        parts = [matching.where(each == search.message_id) for each in (_c.message_id, _c.sent_id)]
    found = sa.union_all(*(part.subquery().select() for part in parts)).subquery()
    return found.select().order_by(found.c.id.desc()).limit(search.limit)
