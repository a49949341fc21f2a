"""Guilds' states as the store holds them in memory, and which of them the database still lacks."""

import math
import time
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from pydantic import ValidationError

from adapters.storage.guild_rows import StateRows
from models.guild.state import GuildState
from models.moment import DAY


class States:
    """Changed only under the store's lock."""

    def __init__(self, rows: Iterable[sa.Row[Any]]) -> None:
        self._states: dict[int, str] = {}
        self._removed: dict[int, float] = {}
        for row in rows:
            self._states[row.guild_id] = row.state
            if row.removed_at is not None:
                self._removed[row.guild_id] = row.removed_at
        self._deleted: set[int] = set()  # a stopping actor's last save must not bring these back
        self._unwritten: set[int] = set()
        self._look_for_greeted = dict.fromkeys(self._states, 0.0)  # when next, by guild

    def get(self, guild_id: int) -> str | None:
        return self._states.get(guild_id)

    def put(self, guild_id: int, state: str) -> None:
        if guild_id not in self._deleted:
            self._states[guild_id] = state
            self._touch(guild_id)

    def present(self) -> set[int]:
        return self._states.keys() - self._removed.keys()

    def is_removed(self, guild_id: int) -> bool:
        return guild_id in self._removed or guild_id in self._deleted

    def mark_present(self, guild_id: int) -> None:
        self._deleted.discard(guild_id)
        if self._removed.pop(guild_id, None) is not None:
            self._touch(guild_id)

    def mark_removed(self, guild_id: int) -> None:
        self._removed[guild_id] = time.time()
        self._states.setdefault(guild_id, "{}")  # its row is where the date is kept
        self._touch(guild_id)

    def has_unwritten(self) -> bool:
        return bool(self._unwritten)

    def mark_unwritten(self, guild_ids: Iterable[int]) -> None:
        self._unwritten.update(guild_ids)

    def take_unwritten(self) -> StateRows:
        ids, self._unwritten = self._unwritten, set()
        return {i: (self._states[i], self._removed.get(i)) for i in ids if i in self._states}

    def delete_removed_before(self, moment: float) -> list[int]:
        due = [guild_id for guild_id, at in self._removed.items() if at <= moment]
        for guild_id in due:
            self._deleted.add(guild_id)
            del self._removed[guild_id], self._states[guild_id]
        return due

    def forget_greeted_by(self, moment: float) -> bool:
        """Here too, since a guild that was left or is parked has no actor to do it."""
        forgot = False
        for guild_id in [i for i, due in self._look_for_greeted.items() if due <= moment]:
            del self._look_for_greeted[guild_id]
            try:
                state = GuildState.from_stored(self._states.get(guild_id))
            except ValidationError:
                continue  # its actor reports that
            greeted = len(state.engaged)
            state.forget_greeted_before(math.inf if guild_id in self._removed else moment - DAY)
            if len(state.engaged) < greeted:
                self._states[guild_id] = state.to_stored()
                self._unwritten.add(guild_id)
                forgot = True
            if state.engaged:
                self._look_for_greeted[guild_id] = min(state.engaged.values()) + DAY
        return forgot

    def _touch(self, guild_id: int) -> None:
        self._unwritten.add(guild_id)
        self._look_for_greeted[guild_id] = 0
