"""The times at which actors have asked to be woken."""

import heapq
import itertools
from collections.abc import Callable, Hashable

Ring = Callable[[], object]


class Alarms:
    """At most one alarm for each key, soonest first. Not thread-safe."""

    def __init__(self) -> None:
        self._set: dict[Hashable, tuple[int, Ring]] = {}
        self._heap: list[tuple[float, int, Hashable]] = []
        self._serial = itertools.count()

    def set(self, key: Hashable, when: float | None, ring: Ring) -> None:
        if when is None:
            self._set.pop(key, None)
            return
        serial = next(self._serial)
        self._set[key] = (serial, ring)
        heapq.heappush(self._heap, (when, serial, key))
        if len(self._heap) > 2 * len(self._set) + 100:
            self._heap = sorted(filter(self._is_current, self._heap))

    def soonest(self) -> float | None:
        while self._heap and not self._is_current(self._heap[0]):
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else None

    def pop(self) -> Ring:
        """Takes the alarm that `soonest` has just named."""
        return self._set.pop(heapq.heappop(self._heap)[2])[1]

    def _is_current(self, entry: tuple[float, int, Hashable]) -> bool:
        return entry[2] in self._set and self._set[entry[2]][0] == entry[1]
