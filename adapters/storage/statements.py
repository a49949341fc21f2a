"""How the tables beside `guilds` are read and written: in order, on the store's one thread."""

from collections.abc import Callable
from typing import Protocol

import sqlalchemy as sa

from actors.callbacks import Done, Result

Statement = Callable[[sa.Connection], Result]


class Statements(Protocol):
    def run(self, statement: Statement[Result], done: Done[Result] | None = None) -> None:
        """In one transaction, once."""

    def erase(self, statement: Statement[Result], done: Done[Result] | None = None) -> None:
        """Until it succeeds. What it deletes leaves the database's files too."""
