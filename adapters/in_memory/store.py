"""A store that lives in memory."""

from collections.abc import Callable

from models.chat.messages import Failure


class MemoryStore:
    def __init__(self) -> None:
        self._states: dict[int, str] = {}

    def load(self, guild_id: int) -> str | None:
        return self._states.get(guild_id)

    def save(
        self, guild_id: int, state: str, done: Callable[[Failure | None], object] | None = None
    ) -> None:
        self._states[guild_id] = state
        if done:
            done(None)
