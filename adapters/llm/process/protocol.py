"""What the bot sends to a model process. Model events come back; both are pickled."""

from dataclasses import dataclass
from pathlib import Path

from models.work import ModelRequest, ReplyRequest


@dataclass(frozen=True, slots=True)
class LoadChatModel:
    path: Path
    threads: int | None
    context_tokens: int
    cache_mb: int
    gpu_layers: int
    calibrate: bool


@dataclass(frozen=True, slots=True)
class LoadReader:
    path: Path
    adapter: Path
    heads: Path


@dataclass(frozen=True, slots=True)
class LoadLoreModel:
    path: Path


@dataclass(frozen=True, slots=True)
class LoadVisionModel:
    path: Path
    projector: Path
    tile: int | None  # the side of the one square that the projector reads, if that is known
    threads: int | None
    gpu_layers: int


# The first command, and only then.
Load = LoadChatModel | LoadReader | LoadLoreModel | LoadVisionModel


@dataclass(frozen=True, slots=True)
class Submit:
    job_id: int
    request: ModelRequest


@dataclass(frozen=True, slots=True)
class Abandon:
    job_id: int


@dataclass(frozen=True, slots=True)
class DropConversation:
    conversation: str


@dataclass(frozen=True, slots=True)
class Preload:
    request: ReplyRequest


@dataclass(frozen=True, slots=True)
class HoldIdleWork:
    held: bool


WorkerCommand = Submit | Preload | Abandon | DropConversation | HoldIdleWork
