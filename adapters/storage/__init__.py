"""Guild state in SQLite or PostgreSQL."""
