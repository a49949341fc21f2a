"""Recent decisions, for the panel."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "decisions",
        sa.Column("guild_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.SmallInteger, primary_key=True, autoincrement=False),
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("level", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("detail", sa.Text, nullable=False),
        sa.Column("trigger", sa.Text),
        sa.Column("action", sa.Text),
        sa.Column("channel_id", sa.BigInteger),
        sa.Column("thread_id", sa.BigInteger),
        sa.Column("message_id", sa.BigInteger),
        sa.Column("sent_id", sa.BigInteger),
        sa.Column("emoji", sa.Text),
        sa.Column("latency_ms", sa.Double),
        sa.Column("shadow", sa.Boolean, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_index("decisions_by_time", "decisions", ["kind", "id"])
    op.create_index("decisions_by_reason", "decisions", ["reason", "kind", "id"])
    for name in ("message_id", "sent_id"):
        given = sa.text(f"{name} IS NOT NULL")
        op.create_index(
            f"decisions_by_{name}", "decisions", [name], sqlite_where=given, postgresql_where=given
        )
