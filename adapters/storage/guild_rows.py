"""What is done to a guild's rows in every table alike."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from adapters.storage.schema import guilds
from adapters.storage.tables import TABLES

StateRows = Mapping[int, tuple[str, float | None]]  # the state, and when the bot was removed

_NO_GUILD = -1


def ids_in(connection: sa.Connection, table: sa.Table) -> set[int]:
    """Steps through the key from one guild to the next, where DISTINCT would read every row."""
    lowest = sa.select(sa.func.min(table.c.guild_id).label("id"))
    ids = lowest.cte(recursive=True)
    following = lowest.where(table.c.guild_id > ids.c.id).scalar_subquery()
    ids = ids.union_all(sa.select(following).where(ids.c.id.is_not(None)))
    return set(connection.scalars(sa.select(ids.c.id).where(ids.c.id.is_not(None))))


def try_writing(connection: sa.Connection) -> None:
    """Changes nothing, and fails as any write would."""
    write_states(connection, {_NO_GUILD: ("{}", None)})
    connection.execute(guilds.delete().where(guilds.c.guild_id == _NO_GUILD))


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
