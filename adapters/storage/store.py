"""The database as the actors see it. One thread does all its work, behind them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import sqlalchemy as sa
import structlog

from actors.callbacks import Done
from adapters.storage import guild_rows, schema
from adapters.storage.database import empty_log, open_database
from adapters.storage.faults import cause, explained
from adapters.storage.lore import SqlLore
from adapters.storage.notes import SqlNotes
from adapters.storage.shard_claim import ShardClaim, Shards
from adapters.storage.statement_queue import Answer, StatementQueue
from adapters.storage.states import States
from adapters.storage.tables import TABLES
from models.chat.messages import DIRECT_MESSAGES
from models.errors import GuildmateError
from models.moment import DAY
from models.why_not import Failure

_RETRY_SECONDS = 1.0
_UPKEEP_SECONDS = 30.0
_CLOSING_SECONDS = 1.5

_NOT_STORED = Failure(
    "not_stored",
    "That applies now, but the bot could not store it, so a restart may undo it. "
    "The bot keeps trying.",
)


class SqlStore:
    def __init__(
        self, engine: sa.Engine, claim: ShardClaim, shards: Shards, keep_days: float
    ) -> None:
        self.on_fatal: Callable[[GuildmateError], object] = lambda error: None
        self._engine, self._claim, self._grace = engine, claim, keep_days * DAY
        self._changed = threading.Condition()
        self._waiting: list[Done[None]] = []
        self._closing = self._failing = False
        self._clear_files_at: float | None = 0.0  # the last process may have died before it could
        self.statements = StatementQueue(engine, self._wake)
        with engine.connect() as connection:
            rows = connection.execute(schema.guilds.select())
            self._states = States(row for row in rows if shards.hold(row.guild_id))
            stored = {table: guild_rows.ids_in(connection, table) for table in TABLES}
        self._without_state = {
            guild_id
            for guild_id in set().union(*stored.values()) - stored[schema.guilds]
            if shards.hold(guild_id)
        }
        self.notes = SqlNotes(self.statements, stored[schema.notes], self.is_removed)
        self.lore = SqlLore(self.statements)
        self._thread = threading.Thread(target=self._work_until_closed, name="store", daemon=True)
        self._thread.start()

    def load(self, guild_id: int) -> str | None:
        return self._states.get(guild_id)

    def save(self, guild_id: int, state: str, done: Done[None] | None = None) -> None:
        with self._changed:
            self._states.put(guild_id, state)
            self._waiting += [done] if done else []
            self._changed.notify()

    def note_present(self, guild_id: int) -> None:
        with self._changed:
            self._states.mark_present(guild_id)
            self._changed.notify()

    def note_removed(self, guild_id: int) -> None:
        """Its notes and decisions go now, and the rest when the grace period is over."""
        with self._changed:
            if guild_id != DIRECT_MESSAGES and not self.is_removed(guild_id):
                self._states.mark_removed(guild_id)
                self._without_state.discard(guild_id)
                self.statements.erase(partial(guild_rows.delete_at_removal, guild_id))

    def is_removed(self, guild_id: int) -> bool:
        """Asked inside a statement, it keeps a stopping actor from storing more for the guild."""
        return self._states.is_removed(guild_id)

    def present(self) -> set[int]:
        with self._changed:
            return (self._states.present() | self._without_state) - {DIRECT_MESSAGES}

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(_CLOSING_SECONDS)

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify()

    def _has_work(self) -> bool:
        unwritten = self._states.has_unwritten() and not self._failing
        return self._closing or unwritten or bool(self._waiting) or self.statements.has_new()

    def _work_until_closed(self) -> None:
        closing, patience = False, 0.0
        while not closing:
            with self._changed:
                self._changed.wait_for(self._has_work, patience)
                self._delete_what_is_due()
                closing = self._closing
                self.statements.take()
                rows = self._states.take_unwritten()
                waiting, self._waiting = self._waiting, []
            self._do_round(rows, waiting)
            unfinished = self._failing or self._clear_files_at is not None
            patience = _RETRY_SECONDS if unfinished else _UPKEEP_SECONDS

    def _delete_what_is_due(self) -> None:
        for guild_id in self._states.delete_removed_before(time.time() - self._grace):
            self.statements.erase(partial(guild_rows.delete_all, guild_id))
            structlog.get_logger().info("guild.deleted", guild_id=str(guild_id))
        if self._states.forget_greeted_by(time.time() + _UPKEEP_SECONDS):
            self._clear_files_at = 0.0

    def _do_round(self, rows: guild_rows.StateRows, waiting: list[Done[None]]) -> None:
        """Statements come first, so a state on disk vouches for the erasures asked before it."""
        last: list[Answer] = []
        try:
            self._claim.renew()
            for answer, erased in self.statements.carry_out():
                if erased:
                    last.append(answer)
                else:
                    _give(answer)
            if rows:
                with self._engine.begin() as connection:
                    guild_rows.write_states(connection, rows)
            elif self._failing:  # a full or locked database can still be read
                with self._engine.begin() as connection:
                    guild_rows.try_writing(connection)
            self._clear_files()
        except (sa.exc.SQLAlchemyError, GuildmateError) as error:
            self._note_failure(error, rows)
            last += self.statements.give_up()
        else:
            if self._failing:
                self._failing = False
                structlog.get_logger().info("store.recovered")
        last += [partial(done, _NOT_STORED if self._failing else None) for done in waiting]
        for answer in last:
            _give(answer)

    def _note_failure(self, error: Exception, rows: guild_rows.StateRows) -> None:
        if isinstance(error, GuildmateError):  # another process has taken these guilds over
            self.on_fatal(error)
        if not self._failing:
            structlog.get_logger().error("store.failed", detail=cause(error))
        with self._changed:
            self._states.mark_unwritten(rows.keys())
            self._failing = True

    def _clear_files(self) -> None:
        if self.statements.erased:
            self.statements.erased, self._clear_files_at = False, 0.0
        if self._clear_files_at is None or time.monotonic() < self._clear_files_at:
            return
        is_clear = empty_log(self._engine)
        self._clear_files_at = None if is_clear else time.monotonic() + _RETRY_SECONDS


def _give(answer: Answer) -> None:
    try:
        answer()
    except Exception:  # a caller's fault must not end the thread that every guild depends on
        structlog.get_logger().exception("background.failed", reason="store")


@contextmanager
def claimed(url: sa.URL, shards: Shards) -> Iterator[tuple[sa.Engine, ShardClaim]]:
    with ExitStack() as stack:
        engine = open_database(url)
        stack.callback(engine.dispose)
        claim = ShardClaim(engine, shards)
        with explained(url):
            claim.renew()
        stack.callback(claim.release)
        yield engine, claim


@contextmanager
def open_store(url: sa.URL, shards: Shards, keep_days: float) -> Iterator[SqlStore]:
    with claimed(url, shards) as (engine, claim):
        with explained(url):
            store = SqlStore(engine, claim, shards, keep_days)
        try:
            yield store
        finally:
            store.close()
