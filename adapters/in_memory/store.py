"""A store that lives in memory."""

from actors.callbacks import Done


class MemoryStore:
    def __init__(self) -> None:
        self._states: dict[int, str] = {}

    def load(self, guild_id: int) -> str | None:
        return self._states.get(guild_id)

    def save(self, guild_id: int, state: str, done: Done[None] | None = None) -> None:
        self._states[guild_id] = state
        if done:
            done(None)
