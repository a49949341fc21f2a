"""What is done to a guild's rows in every table alike."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from adapters.storage.schema import guilds
from adapters.storage.tables import TABLES

StateRows = Mapping[int, tuple[str, float | None]]  # the state, and when the bot was removed


def ids_in(connection: sa.Connection, table: sa.Table) -> set[int]:
    return set(connection.scalars(sa.select(table.c.guild_id).distinct()))


def write_states(connection: sa.Connection, rows: StateRows) -> None:
    insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(guilds)
    update = {"state": insert.excluded.state, "removed_at": insert.excluded.removed_at}
    connection.execute(
        insert.on_conflict_do_update(index_elements=["guild_id"], set_=update),
        [
            {"guild_id": guild_id, "state": state, "removed_at": removed_at}
            for guild_id, (state, removed_at) in rows.items()
        ],
    )


def delete_at_removal(guild_id: int, connection: sa.Connection) -> None:
    for table in reversed(TABLES):
        if not table.info.get("kept_for_grace_period"):
            connection.execute(table.delete().where(table.c.guild_id == guild_id))


def delete_all(guild_id: int, connection: sa.Connection) -> None:
    for table in reversed(TABLES):
        connection.execute(table.delete().where(table.c.guild_id == guild_id))
