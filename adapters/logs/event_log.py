"""One stream of log events, Guildmate's and its libraries', handed to whoever listens."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, cast

import structlog

Event = dict[str, Any]
Listener = Callable[[Event], object]  # runs on the thread that logged, and must not block

_listeners: tuple[Listener, ...] = ()
_now: Callable[[], float] = time.time


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    global _listeners
    _listeners = (*_listeners, listener)
    try:
        yield
    finally:
        _listeners = tuple(each for each in _listeners if each is not listener)


def configure(now: Callable[[], float] = time.time) -> None:
    global _now
    _now = now
    structlog.configure(processors=[], wrapper_class=cast(Any, _EventLogger))
    # Never lower: discord.py's debug records hold message text.
    logging.basicConfig(handlers=[_LibraryRecords()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("pykka").setLevel(logging.CRITICAL)  # the supervisor reports crashes


@lru_cache(maxsize=2)
def _second(second: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))


def _logging_at(level: str, **always: object) -> Callable[..., None]:
    def log(self: structlog.BoundLoggerBase, event: str, **fields: Any) -> None:
        second, milliseconds = divmod(int(_now() * 1000), 1000)
        timestamp = f"{_second(second)}.{milliseconds:03}Z"
        line = {"timestamp": timestamp, "level": level, "event": event}
        line.update(self._context, **always, **fields)
        if "exc_info" in line:  # as text, since a structured traceback would hold local secrets
            structlog.processors.format_exc_info(None, level, line)
        for listener in _listeners:
            listener(line)

    return log


class _EventLogger(structlog.BoundLoggerBase):
    """Every message brings two or three lines, and structlog's general chain takes far longer."""

    info = _logging_at("info")
    warning = _logging_at("warning")
    error = _logging_at("error")
    critical = _logging_at("critical")
    exception = _logging_at("error", exc_info=True)


class _LibraryRecords(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log = structlog.get_logger().bind(logger=record.name, detail=record.getMessage())
        if record.levelno >= logging.ERROR:
            log.error("library", exc_info=record.exc_info)
        else:
            log.warning("library", exc_info=record.exc_info)
