"""One stream of log events, Guildmate's and its libraries', handed to whoever listens."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any, cast

import structlog

Event = dict[str, Any]
Listener = Callable[[Event], object]  # runs on the thread that logged, and must not block

_listeners: tuple[Listener, ...] = ()


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    global _listeners
    _listeners = (*_listeners, listener)
    try:
        yield
    finally:
        _listeners = tuple(each for each in _listeners if each is not listener)


def configure(now: Callable[[], float] = time.time) -> None:
    def stamp(_logger: object, level: str, event: Any) -> Any:
        if "exc_info" in event:  # as text, since a structured traceback would hold local secrets
            event = structlog.processors.format_exc_info(None, level, event)
        moment = datetime.fromtimestamp(now(), UTC).isoformat(timespec="milliseconds")
        head = {"timestamp": f"{moment[:-6]}Z", "level": level, "event": event["event"]}
        return (head | event,), {}

    structlog.configure(
        processors=[stamp],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: cast(Any, _Publisher),
    )
    # Never lower: discord.py's debug records hold message text.
    logging.basicConfig(handlers=[_LibraryRecords()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("pykka").setLevel(logging.CRITICAL)  # the supervisor reports crashes


class _Publisher:
    @staticmethod
    def info(event: Event) -> None:
        for listener in _listeners:
            listener(event)

    warning = error = critical = info


class _LibraryRecords(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        trace = {"exc_info": record.exc_info} if record.exc_info else {}
        level = min(record.levelno // 10 * 10, logging.CRITICAL)
        log = structlog.get_logger()
        log.log(level, "library", logger=record.name, detail=record.getMessage(), **trace)
