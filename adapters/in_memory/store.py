"""A store that lives in memory."""

from actors.callbacks import Done
from adapters.in_memory.lore import MemoryLore
from adapters.in_memory.notes import MemoryNotes


class MemoryStore:
    def __init__(self) -> None:
        self._states: dict[int, str] = {}
        self.notes, self.lore = MemoryNotes(), MemoryLore()

    def load(self, guild_id: int) -> str | None:
        return self._states.get(guild_id)

    def save(self, guild_id: int, state: str, done: Done[None] | None = None) -> None:
        self._states[guild_id] = state
        if done:
            done(None)
