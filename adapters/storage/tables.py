"""Every table. Each has a `guild_id`, by which it is deleted, copied and backed up.

A guild's rows go when the bot is removed, unless the table's `info` says `kept_for_grace_period`.
"""

from adapters.storage import decisions, lore  # noqa: F401 (they define their own tables)
from adapters.storage.schema import metadata

TABLES = metadata.sorted_tables
