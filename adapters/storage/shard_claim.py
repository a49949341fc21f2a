"""Keeps two processes on one database from serving the same guilds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout

from models.errors import GuildmateError

_LOCK_SPACE = 0x47420000  # PostgreSQL's advisory keys are (this + shard count, shard id)
_HELD_COUNTS = sa.text(
    "SELECT classid::bigint - :space FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2 "
    "AND classid::bigint BETWEEN :space AND :space + 65535 "
    "AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


@dataclass(frozen=True, slots=True)
class Shards:
    """The default, one shard of one, stands for every guild however Discord splits them."""

    count: int = 1
    ids: tuple[int, ...] = (0,)

    def hold(self, guild_id: int) -> bool:
        return (guild_id >> 22) % self.count in self.ids


class ShardClaim:
    """The operating system or the server lets go of it when the process dies."""

    def __init__(self, engine: sa.Engine, shards: Shards) -> None:
        sqlite = engine.dialect.name == "sqlite"
        self._locks = _FileLocks(engine) if sqlite else _AdvisoryLocks(engine)
        self._shards = shards

    def renew(self) -> None:
        """Takes the claim, or takes it again after the connection that held it was lost."""
        if self._locks.alive():
            return
        try:
            self._take()
        except BaseException:
            self.release()
            raise

    def release(self) -> None:
        self._locks.release()

    def _take(self) -> None:
        count = self._shards.count
        for shard in self._shards.ids:
            if not self._locks.take(count, shard):
                what = f"shard {shard} of {count}" if count > 1 else "these servers"
                raise GuildmateError(
                    f"Another Guildmate already serves {what} from this database. Stop it first."
                )
        for other in self._locks.held_counts():
            if other != count:
                raise GuildmateError(
                    f"Another Guildmate runs on this database with a shard count of {other}, "
                    f"not {count}. Stop every process before you change the count."
                )


class _FileLocks:
    def __init__(self, engine: sa.Engine) -> None:
        self._database = Path(engine.url.database or "")
        self._held: list[BaseFileLock] = []

    def alive(self) -> bool:
        return bool(self._held)

    def take(self, count: int, shard: int) -> bool:
        path = f"{self._database}.shard-{count}-{shard}"
        lock = FileLock(path, timeout=0.2, mode=0o600, thread_local=False)
        with suppress(Timeout):
            lock.acquire()
            self._held.append(lock)
        return lock.is_locked

    def held_counts(self) -> Iterator[int]:
        for path in self._database.parent.glob(f"{self._database.name}.shard-*-*"):
            try:
                with FileLock(path, mode=0o600, blocking=False):
                    pass
            except Timeout:
                yield int(path.name.split("-")[-2])

    def release(self) -> None:
        while self._held:
            self._held.pop().release()


class _AdvisoryLocks:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._connection: sa.Connection | None = None

    def alive(self) -> bool:
        if self._connection is not None:
            try:
                self._connection.execute(sa.select(1))
            except sa.exc.SQLAlchemyError:
                self.release()
        return self._connection is not None

    def take(self, count: int, shard: int) -> bool:
        keys = (sa.cast(key, sa.Integer) for key in (_LOCK_SPACE + count, shard))
        return bool(self._session().scalar(sa.select(sa.func.pg_try_advisory_lock(*keys))))

    def held_counts(self) -> Iterator[int]:
        return iter(self._session().scalars(_HELD_COUNTS, {"space": _LOCK_SPACE}).all())

    def release(self) -> None:
        if self._connection is not None:
            self._connection.invalidate()  # back in the pool, it would keep its locks
            self._connection.close()
            self._connection = None

    def _session(self) -> sa.Connection:
        if self._connection is None:
            self._connection = self._engine.connect().execution_options(
                isolation_level="AUTOCOMMIT"
            )
        return self._connection
