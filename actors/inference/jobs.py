"""What an inference actor is told."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol

from models.chat.messages import Failure
from models.work import Request, Result


class Priority(IntEnum):
    COMMAND = 0
    DIRECT = 1
    CHATTER = 2
    BACKGROUND = 3


@dataclass(frozen=True, slots=True, eq=False)
class Job:
    owner: int  # owners take turns
    request: Request
    priority: Priority
    deadline: float
    done: Callable[[Result | Failure], object]  # called once, unless the job is cancelled
    key: object = field(default_factory=object)  # shared by its copies, so one Cancel ends any


@dataclass(frozen=True, slots=True)
class Cancel:
    job: Job


@dataclass(frozen=True, slots=True)
class DropCache:
    conversation: str


InferenceOrder = Job | Cancel | DropCache


class ModelQueue(Protocol):
    """A guild's way to the inference actors, whichever ones are running."""

    def order(self, order: InferenceOrder) -> None: ...

    def room(self) -> float:
        """The share of the queue for reading chatter that is free."""


MODEL_DOWN = Failure("model_down", "The model is not running. The host's log says why.", fault=True)
TOO_LATE = Failure("too_late", "It took too long, and the moment had passed.")
