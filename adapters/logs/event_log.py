"""Sets up structlog: one stream of JSON lines, for Guildmate and its libraries."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TextIO, cast

import structlog
from structlog.typing import EventDict, WrappedLogger

from adapters.logs.writer import LogWriter
from adapters.subscribers import HostNotice, Subscribers


def configure(
    out: LogWriter | TextIO | None = None,
    subscribers: Subscribers | None = None,
    level: str = "info",
    now: Callable[[], float] = time.time,
) -> None:
    """Without `out`, no line is written. Subscribers hear of every line, whatever the level."""
    levels = logging.getLevelNamesMapping()

    def route(_logger: WrappedLogger, _method: str, line: EventDict) -> EventDict:
        if not line.pop("is_outcome", False) and subscribers is not None:
            subscribers.publish(_notice(line, now()))
        if out is None or levels[line["level"].upper()] < levels[level.upper()]:
            raise structlog.DropEvent
        return {"timestamp": timestamp(now()), "level": line["level"], "event": ""} | dict(line)

    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.format_exc_info,  # a structured one would hold local secrets
            route,
            structlog.processors.JSONRenderer(ensure_ascii=False, separators=(",", ":")),
        ],
        logger_factory=structlog.WriteLoggerFactory(cast(TextIO | None, out)),
    )
    # Never lower: discord.py's debug records hold message text.
    logging.basicConfig(handlers=[_LibraryRecords()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("pykka").setLevel(logging.CRITICAL)  # the supervisor reports crashes


def timestamp(seconds: float) -> str:
    text = datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
    return text.replace("+00:00", "Z")


def _notice(line: EventDict, now: float) -> HostNotice:
    guild_id = line.get("guild_id")
    return HostNotice(
        line["event"],
        line["level"],
        now,
        int(guild_id) if guild_id else None,
        line.get("reason"),
        line.get("detail"),
    )


class _LibraryRecords(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log = structlog.get_logger().bind(logger=record.name, detail=record.getMessage())
        if record.levelno >= logging.ERROR:
            log.error("library", exc_info=record.exc_info)
        else:
            log.warning("library", exc_info=record.exc_info)
