"""Servers' lore in the database."""

from adapters.storage.statements import Statements


class SqlLore:
    def __init__(self, statements: Statements) -> None:
        self._statements = statements
