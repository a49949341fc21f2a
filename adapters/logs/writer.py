"""Writes the log's lines from a thread of its own so that no reader can stall the bot."""

import os
import queue
import sys
import threading
from collections.abc import Iterable

import orjson
import structlog

MAX_WAITING_LINES = 20_000


class LogWriter:
    """Takes the place of a file for structlog."""

    def __init__(self, descriptor: int, secrets: Iterable[str]) -> None:
        self._descriptor = descriptor
        # A very short secret would blank out ordinary words.
        self._secrets = [orjson.dumps(secret)[1:-1] for secret in secrets if len(secret) >= 8]
        self._waiting: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._dropped = 0
        self._thread = threading.Thread(target=self._write_all, name="log", daemon=True)
        self._thread.start()

    def write(self, line: str) -> None:
        if self._waiting.qsize() >= MAX_WAITING_LINES:
            self._dropped += 1
        else:
            self._waiting.put(line.encode(errors="replace"))

    def flush(self) -> None:
        """Its own thread writes each line as soon as it can."""

    def close(self, seconds: float) -> None:
        self._waiting.put(None)
        self._thread.join(seconds)

    def _write_all(self) -> None:
        failing = False
        while True:
            batch = [self._waiting.get()]
            batch += [self._waiting.get() for _ in range(min(self._waiting.qsize(), 1000))]
            try:
                self._write(b"".join(filter(None, batch)))
            except OSError as error:
                self._dropped += len(batch)
                if not failing:
                    _complain(f"guildmate: the log cannot be written ({error}); carrying on.\n")
                failing = True
            else:
                failing = False
                if self._dropped and self._waiting.qsize() < MAX_WAITING_LINES // 2:
                    dropped, self._dropped = self._dropped, 0
                    structlog.get_logger().warning("log.dropped", count=dropped)
            if None in batch:
                return

    def _write(self, data: bytes) -> None:
        for secret in self._secrets:
            data = data.replace(secret, b"[secret]")
        unwritten = memoryview(data)
        while unwritten:
            unwritten = unwritten[os.write(self._descriptor, unwritten) :]


def _complain(text: str) -> None:
    try:
        os.write(sys.stderr.fileno(), text.encode())
    except OSError:
        return  # standard error went the same way
