"""A SQLite database that is never on disk, for a table that need not outlast the process."""

import threading

import sqlalchemy as sa

from actors.callbacks import Done, Result
from adapters.storage.statements import Statement


class MemoryDatabase:
    """Runs each statement at once, on the caller's thread."""

    def __init__(self, table: sa.Table) -> None:
        self._lock = threading.Lock()
        self._engine = sa.create_engine(
            "sqlite://", poolclass=sa.StaticPool, connect_args={"check_same_thread": False}
        )
        table.create(self._engine)

    def run(self, statement: Statement[Result], done: Done[Result] | None = None) -> None:
        with self._lock, self._engine.begin() as connection:
            result = statement(connection)
        if done:
            done(result)

    erase = run
