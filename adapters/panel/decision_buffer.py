"""Rows that wait to be written. When it is full, a guild's new rows push out only its own."""

from adapters.storage.decisions import KEPT_PER_GUILD, ROUTINE, Kind, Row
from models.recent import Recent

MAX_WAITING = 10_000  # past this, no guild has more rows of a kind waiting than `_WHEN_FULL`
_WHEN_FULL = 5


class Buffer:
    """Not safe for two threads at once."""

    def __init__(self) -> None:
        self._groups: dict[tuple[int, Kind], Recent[int, Row]] = {}
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def add(self, row: Row) -> None:
        begun = self._groups.get((row.guild_id, Kind.UNDER_WAY))
        if begun and begun.pop(row.id, None):
            self._count -= 1
        key = row.guild_id, row.kind
        if key not in self._groups:
            self._groups[key] = Recent(KEPT_PER_GUILD[row.kind])
        group = self._groups[key]
        if group.put(row.id, row) is None:
            if self._count >= MAX_WAITING and len(group) > _WHEN_FULL:
                group.popitem(last=False)
            else:
                self._count += 1

    def take(self, most: int) -> list[Row]:
        """Routine rows come last, and guilds take turns."""
        rows: list[Row] = []
        for key in sorted(self._groups, key=lambda key: key[1] in ROUTINE):
            if len(rows) == most:
                break
            group = self._groups.pop(key)
            rows += [group.popitem(last=False)[1] for _ in range(min(len(group), most - len(rows)))]
            if group:
                self._groups[key] = group
        self._count -= len(rows)
        return rows

    def forget(self, guild_id: int) -> None:
        for kind in Kind:
            self._count -= len(self._groups.pop((guild_id, kind), ()))
