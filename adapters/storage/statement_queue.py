"""Statements that wait for the store's thread, and what becomes of those that fail."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import sqlalchemy as sa
import structlog

from actors.callbacks import Done, Result
from adapters.storage.faults import may_pass
from adapters.storage.statements import Statement
from models.why_not import Failure

MAX_WAITING = 10_000  # erasures are never turned away

UNAVAILABLE = Failure(
    "not_stored", "The bot cannot use its database just now, so nothing was done. Try again later."
)
NOT_YET_ERASED = Failure(
    "not_stored",
    "The bot cannot use its database just now. It no longer uses what was to be deleted, and "
    "keeps trying to delete it. If the bot is restarted meanwhile, ask again.",
)
REJECTED = Failure("not_stored", "The bot's database did not accept that, so nothing was done.")

Answer = Callable[[], object]


@dataclass(slots=True)
class _Waiting:
    statement: Statement[Any]
    done: Done[Any] | None
    erases: bool


class StatementQueue:
    """Any thread may call `run` and `erase`. The rest is for the store's thread."""

    def __init__(self, engine: sa.Engine, wake: Callable[[], object]) -> None:
        self._engine, self._wake = engine, wake
        self._new: deque[_Waiting] = deque()
        self._taken: deque[_Waiting] = deque()
        self._owed: deque[_Waiting] = deque()  # erasures that have failed; nothing passes them
        self.erased = False  # whether the files may hold something that was deleted

    def run(self, statement: Statement[Result], done: Done[Result] | None = None) -> None:
        if len(self._new) < MAX_WAITING:
            self._add(_Waiting(statement, done, erases=False))
        elif done:
            done(UNAVAILABLE)

    def erase(self, statement: Statement[Result], done: Done[Result] | None = None) -> None:
        self._add(_Waiting(statement, done, erases=True))

    def has_new(self) -> bool:
        return bool(self._new)

    def take(self) -> None:
        """Those that come later wait for the next round."""
        self._taken.extend(self._new.popleft() for _ in range(len(self._new)))

    def carry_out(self) -> Iterator[tuple[Answer, bool]]:
        """Yields each answer, and whether it must wait for the files to be cleared.

        Raises if the database cannot be used.
        """
        for line in (self._owed, self._taken):
            while line:
                result = self._execute(line[0])
                waiting = line.popleft()
                if waiting.done:
                    yield partial(waiting.done, result), self.erased

    def give_up(self) -> Iterator[Answer]:
        """For this round. The erasures are kept for the next."""
        while self._taken:
            waiting = self._taken.popleft()
            if waiting.erases:
                self._owed.append(_Waiting(waiting.statement, None, erases=True))
            if waiting.done:
                yield partial(waiting.done, NOT_YET_ERASED if waiting.erases else UNAVAILABLE)

    def _add(self, waiting: _Waiting) -> None:
        self._new.append(waiting)
        self._wake()

    def _execute(self, waiting: _Waiting) -> object:
        with self._engine.connect() as connection:
            before = _changes(connection)
            try:
                with connection.begin():
                    result = waiting.statement(connection)
            except Exception as error:
                if may_pass(error):
                    raise
                # Only the kind of error: its words may quote what somebody wrote.
                kind = type(getattr(error, "orig", None) or error).__name__
                structlog.get_logger().error("store.rejected", detail=kind)
                return REJECTED
            self.erased |= waiting.erases and _changes(connection) > before
            return result


def _changes(connection: sa.Connection) -> int:
    """Only SQLite counts them, and only SQLite has files for the store to clear."""
    return getattr(connection.connection.driver_connection, "total_changes", 0)
