"""What the bot sends to its model process. Model events come back; both are pickled."""

from dataclasses import dataclass
from pathlib import Path

from models.work import Request


@dataclass(frozen=True, slots=True)
class Load:
    """The first command, and only then."""

    path: Path
    cache_folder: Path
    threads: int | None
    context_tokens: int
    cache_mb: int
    gpu_layers: int
    calibrate: bool


@dataclass(frozen=True, slots=True)
class Submit:
    job_id: int
    request: Request


@dataclass(frozen=True, slots=True)
class Cancel:
    job_id: int


@dataclass(frozen=True, slots=True)
class Forget:
    conversation: str


Command = Submit | Cancel | Forget
