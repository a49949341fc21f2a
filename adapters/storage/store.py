"""Guild state: read once at the start, and written behind the actors by one thread."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import sqlalchemy as sa
import structlog
from pydantic import ValidationError
from sqlalchemy.dialects import postgresql, sqlite

from actors.callbacks import Done
from adapters.in_memory.lore import MemoryLore
from adapters.in_memory.notes import MemoryNotes
from adapters.storage.database import cause, explained, open_database
from adapters.storage.schema import guilds
from adapters.storage.shard_claim import ShardClaim, Shards
from models.errors import GuildmateError
from models.guild.state import GuildState
from models.moment import DAY
from models.why_not import Failure, WhyNot

_RETRY_SECONDS = 1.0
_UPKEEP_SECONDS = 30.0
_CLOSING_SECONDS = 1.5


class SqlStore:
    def __init__(
        self, engine: sa.Engine, claim: ShardClaim, shards: Shards, keep_days: float
    ) -> None:
        self.on_fatal: Callable[[GuildmateError], object] = lambda error: None
        self._engine, self._claim, self._grace = engine, claim, keep_days * DAY
        with engine.connect() as connection:
            rows = [row for row in connection.execute(guilds.select()) if shards.hold(row.guild_id)]
        self._states: dict[int, str] = {row.guild_id: row.state for row in rows}
        self._removed = {row.guild_id: row.removed_at for row in rows if row.removed_at is not None}
        self.notes, self.lore = MemoryNotes(), MemoryLore()
        self._deleted: set[int] = set()  # a stopping actor's last save must not bring these back
        self._unwritten: set[int] = set()
        self._look_for_greeted = dict.fromkeys(self._states, 0.0)  # when next, by guild
        self._waiting: list[Done[None]] = []
        self._changed = threading.Condition()
        self._closing = self._failing = self._has_old_copies = False
        self._thread = threading.Thread(target=self._write_until_closed, name="store", daemon=True)
        self._thread.start()

    def load(self, guild_id: int) -> str | None:
        return self._states.get(guild_id)

    def save(self, guild_id: int, state: str, done: Done[None] | None = None) -> None:
        with self._changed:
            if guild_id not in self._deleted:
                self._states[guild_id] = state
            self._waiting += [done] if done else []
            self._touch(guild_id)

    def note_present(self, guild_id: int) -> None:
        with self._changed:
            self._deleted.discard(guild_id)
            if self._removed.pop(guild_id, None) is not None:
                self._touch(guild_id)

    def note_removed(self, guild_id: int) -> None:
        """Starts the grace period, after which the guild's row is deleted."""
        with self._changed:
            if guild_id not in self._removed:
                self._removed[guild_id] = time.time()
                self._touch(guild_id)

    def present(self) -> set[int]:
        with self._changed:
            return self._states.keys() - self._removed.keys()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(_CLOSING_SECONDS)

    def _touch(self, guild_id: int) -> None:
        self._unwritten.add(guild_id)
        self._look_for_greeted[guild_id] = 0
        self._changed.notify()

    def _has_work(self) -> bool:
        return self._closing or bool(self._waiting or (self._unwritten and not self._failing))

    def _write_until_closed(self) -> None:
        closing, patience = False, 0.0
        while not closing:
            with self._changed:
                self._changed.wait_for(self._has_work, patience)
                self._expire()
                self._forget_greeted()
                closing = self._closing
                ids, self._unwritten = self._unwritten, set()
                waiting, self._waiting = self._waiting, []
                rows = {i: (self._states.get(i), self._removed.get(i)) for i in ids}
            failure = self._try_writing(rows)
            for done in waiting:
                done(failure)
            patience = _RETRY_SECONDS if self._failing else _UPKEEP_SECONDS

    def _expire(self) -> None:
        for guild_id in [i for i, at in self._removed.items() if time.time() - at >= self._grace]:
            del self._removed[guild_id]
            self._states.pop(guild_id, None)
            self._deleted.add(guild_id)
            self._unwritten.add(guild_id)
            self._has_old_copies = True
            structlog.get_logger().info("guild.deleted", guild_id=str(guild_id))

    def _forget_greeted(self) -> None:
        """Here too, since a guild that was left or is parked has no actor to do it."""
        soon = time.time() + _UPKEEP_SECONDS
        for guild_id in [i for i, due in self._look_for_greeted.items() if due <= soon]:
            del self._look_for_greeted[guild_id]
            try:
                state = GuildState.from_stored(self._states.get(guild_id))
            except ValidationError:
                continue  # its actor reports that
            greeted = len(state.engaged)
            state.forget_greeted_before(math.inf if guild_id in self._removed else soon - DAY)
            if len(state.engaged) < greeted:
                self._states[guild_id] = state.to_stored()
                self._unwritten.add(guild_id)
                self._has_old_copies = True
            if state.engaged:
                self._look_for_greeted[guild_id] = min(state.engaged.values()) + DAY

    def _try_writing(self, rows: dict[int, tuple[str | None, float | None]]) -> WhyNot | None:
        try:
            self._claim.renew()
            if rows:
                self._write(rows)
            if self._has_old_copies and self._engine.dialect.name == "sqlite":
                self._erase_old_copies()
        except (sa.exc.SQLAlchemyError, GuildmateError) as error:
            if isinstance(error, GuildmateError):  # another process has taken these guilds over
                self.on_fatal(error)
            if not self._failing:
                structlog.get_logger().error("store.failed", detail=cause(error))
            with self._changed:
                self._unwritten |= rows.keys()
                self._failing = True
            detail = (
                "That applies now, but the host could not store it, so a restart may undo it. "
                "It keeps trying."
            )
            return Failure("not_stored", detail)
        if self._failing:
            self._failing = False
            structlog.get_logger().info("store.recovered")
        return None

    def _write(self, rows: dict[int, tuple[str | None, float | None]]) -> None:
        kept = [
            {"guild_id": guild_id, "state": state, "removed_at": removed_at}
            for guild_id, (state, removed_at) in rows.items()
            if state is not None
        ]
        gone = [guild_id for guild_id, (state, _) in rows.items() if state is None]
        insert = (sqlite if self._engine.dialect.name == "sqlite" else postgresql).insert(guilds)
        update = {"state": insert.excluded.state, "removed_at": insert.excluded.removed_at}
        with self._engine.begin() as connection:
            if kept:
                connection.execute(
                    insert.on_conflict_do_update(index_elements=["guild_id"], set_=update), kept
                )
            if gone:
                connection.execute(guilds.delete().where(guilds.c.guild_id.in_(gone)))

    def _erase_old_copies(self) -> None:
        """Until a checkpoint, SQLite's file and its write-ahead log still hold what was deleted."""
        with self._engine.connect() as connection:
            was_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        self._has_old_copies = bool(was_busy)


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
