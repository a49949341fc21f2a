"""The tables as they are after the last migration."""

from sqlalchemy import BigInteger, Column, Double, MetaData, Table, Text

metadata = MetaData()

guilds = Table(
    "guilds",
    metadata,
    Column("guild_id", BigInteger, primary_key=True, autoincrement=False),
    Column("state", Text, nullable=False),  # models.guild.state.GuildState as JSON
    Column("removed_at", Double),  # when the bot was found gone from the guild
)
