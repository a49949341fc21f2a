"""Tells the bot, during long work, that a model process has not hung."""

import time
from collections.abc import Callable

from actors.inference.port import ModelBusy, ModelEvent


class SignsOfLife:
    def __init__(self, send: Callable[[ModelEvent], None]) -> None:
        self._send, self._sent_at = send, time.monotonic()

    def show(self) -> None:
        if time.monotonic() - self._sent_at >= 1:
            self._sent_at = time.monotonic()
            self._send(ModelBusy())
