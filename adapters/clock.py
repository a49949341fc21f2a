"""The real clock, and the one thread that rings every actor's alarm."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Hashable

from models.moment import Moment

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


class SystemClock:
    def __init__(self) -> None:
        self._origin = time.time() - time.monotonic()
        self._alarms = Alarms()
        self._changed = threading.Condition()
        self._closed = False
        threading.Thread(target=self._ring_alarms, name="alarms", daemon=True).start()

    def now(self) -> float:
        return self._origin + time.monotonic()

    def moment(self) -> Moment:
        return Moment(self.now(), time.time())

    def set_alarm(self, key: Hashable, when: float | None, ring: Ring) -> None:
        with self._changed:
            self._alarms.set(key, when, ring)
            if when is not None and when == self._alarms.soonest():
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def _ring_alarms(self) -> None:
        with self._changed:
            while not self._closed:
                soonest = self._alarms.soonest()
                if soonest is not None and soonest <= self.now():
                    self._alarms.pop()()
                else:
                    self._changed.wait(None if soonest is None else soonest - self.now())
