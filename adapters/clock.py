"""The real clock, and the one thread that rings every actor's alarm."""

import threading
import time
from collections.abc import Hashable

from actors.runtime.alarms import Alarms, Ring
from models.moment import Moment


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
