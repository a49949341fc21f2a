"""The tables as they are after the last migration. `tables` lists those defined elsewhere too."""

from sqlalchemy import BigInteger, Column, Double, Index, LargeBinary, MetaData, Table, Text

metadata = MetaData()


def padding() -> Column[bytes]:
    """Goes before the columns whose deleted values must leave SQLite's file.

    SQLite moves the first page's worth of a row about, and may leave stale copies that even
    secure_delete misses. The rest stays in pages of its own, which are zeroed with the row.
    """
    return Column("padding", LargeBinary, nullable=False, default=bytes(4096))


guilds = Table(
    "guilds",
    metadata,
    Column("guild_id", BigInteger, primary_key=True, autoincrement=False),
    Column("state", Text, nullable=False),  # models.guild.state.GuildState as JSON
    Column("removed_at", Double),  # when the bot was found gone from the guild
    info={"kept_for_grace_period": True},
)

notes = Table(  # models.memory.notes.MemberNote
    "notes",
    metadata,
    Column("guild_id", BigInteger, primary_key=True, autoincrement=False),
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("owner_id", BigInteger, nullable=False),
    Column("time", Double, nullable=False),
    Column("channel_id", BigInteger, nullable=False),
    Column("parent_id", BigInteger),
    Column("message_id", BigInteger),
    Column("only_in", BigInteger),
    Column("embedder", Text, nullable=False),
    padding(),
    Column("text", LargeBinary, nullable=False),  # UTF-8, since PostgreSQL's text cannot hold NUL
    Column("embedding", LargeBinary, nullable=False),
    Index("notes_by_owner", "guild_id", "owner_id"),
    Index("notes_by_message", "guild_id", "message_id"),
)
