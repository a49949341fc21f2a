"""Notes that live in memory."""

from collections.abc import Sequence

from actors.callbacks import Done
from models.memory.notes import MemberNote, WhichNotes


class MemoryNotes:
    def __init__(self) -> None:
        self._notes: dict[int, dict[int, MemberNote]] = {}

    def load(self, guild_id: int, owner_id: int, done: Done[tuple[MemberNote, ...]]) -> None:
        own = filter(WhichNotes(owner_id).covers, self._notes.get(guild_id, {}).values())
        done(tuple(sorted(own, key=lambda note: (note.time, note.id))))

    def save(self, guild_id: int, notes: Sequence[MemberNote], done: Done[None]) -> None:
        self._notes.setdefault(guild_id, {}).update((note.id, note) for note in notes)
        done(None)

    def erase(self, guild_id: int, which: WhichNotes, done: Done[int] | None = None) -> None:
        notes = self._notes.get(guild_id, {})
        gone = list(filter(which.covers, notes.values()))
        for note in gone:
            del notes[note.id]
        if done:
            done(len(gone))

    def count(self, guild_id: int, done: Done[int]) -> None:
        done(len(self._notes.get(guild_id, ())))
