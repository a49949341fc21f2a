"""Copies every guild's state from one database to another."""

from pathlib import Path

import sqlalchemy as sa

from adapters.storage.database import explained
from adapters.storage.schema import guilds
from adapters.storage.shard_claim import Shards
from adapters.storage.store import claimed
from models.errors import InputError


def copy_state(source: sa.URL, target: sa.URL) -> int:
    """All or nothing, and only while no bot runs on either. Returns the number of guilds."""
    if source.get_backend_name() == "sqlite" and not Path(source.database or "").exists():
        raise InputError(f"There is no database at {source.database}. Check --data-dir.")
    if source == target:
        raise InputError("That is the database in use. Name another one to copy to.")
    with claimed(source, Shards()) as (reading, _), claimed(target, Shards()) as (writing, _):
        with explained(source), reading.connect() as connection:
            rows = [dict(row) for row in connection.execute(guilds.select()).mappings()]
        with explained(target), writing.begin() as connection:
            if connection.execute(guilds.select().limit(1)).first():
                raise InputError("The target database already holds guilds. Use an empty one.")
            if rows:
                connection.execute(guilds.insert(), rows)
    return len(rows)
