"""Passes a model's events on until it has died or been stopped."""

import threading
from collections.abc import Callable

from actors.inference.port import ModelDied, ModelEvent


class EventGate:
    def __init__(self, notify: Callable[[ModelEvent], None]) -> None:
        self._notify = notify
        self._lock = threading.RLock()  # `notify` may itself stop the model
        self.closed = False

    def emit(self, event: ModelEvent) -> None:
        with self._lock:
            if not self.closed:
                self.closed = isinstance(event, ModelDied)
                self._notify(event)

    def close(self) -> None:
        with self._lock:
            self.closed = True
