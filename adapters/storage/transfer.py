"""Copies every table from one database to another."""

from collections.abc import Iterable

import sqlalchemy as sa

from adapters.storage.database import file_of
from adapters.storage.faults import explained
from adapters.storage.schema import guilds
from adapters.storage.shard_claim import Shards
from adapters.storage.store import claimed
from adapters.storage.tables import TABLES
from models.chat.messages import DIRECT_MESSAGES
from models.errors import InputError

_ROWS_AT_ONCE = 1000


def copy_state(source: sa.URL, target: sa.URL) -> int:
    """All or nothing, and only while no bot runs on either. Returns the number of servers."""
    check_exists(source)
    if source == target:
        raise InputError("That is the database in use. Name another one to copy to.")
    with (
        claimed(source, Shards()) as (old, _),
        claimed(target, Shards()) as (new, _),
        explained(source),
        old.connect() as reading,
        explained(target),
        new.begin() as writing,
    ):
        if holds_anything(writing):
            raise InputError("The target database already holds servers. Use an empty one.")
        copy_rows(TABLES, reading, writing)
        return count_servers(writing)


def check_exists(url: sa.URL) -> None:
    with explained(url):
        if (path := file_of(url)) and not path.exists():
            raise InputError(f"There is no database at {path}. Check --data-dir.")


def holds_anything(connection: sa.Connection) -> bool:
    return any(connection.execute(table.select().limit(1)).first() for table in TABLES)


def copy_rows(tables: Iterable[sa.Table], reading: sa.Connection, writing: sa.Connection) -> None:
    for table in tables:
        with reading.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
            for some in rows.mappings().partitions():
                writing.execute(table.insert(), [dict(row) for row in some])


def count_servers(connection: sa.Connection) -> int:
    servers = sa.select(sa.func.count()).where(guilds.c.guild_id != DIRECT_MESSAGES)
    return connection.execute(servers).scalar_one()
