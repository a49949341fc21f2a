"""What an inference actor needs from a model, in a child process or on a server."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from models.work import ModelRequest, ModelResult, ReplyRequest


class WriterTraits(NamedTuple):
    reads_quickly: bool = True  # so that a long prompt costs a reply little
    takes_opening: bool = False  # it can be made to start with given words


@dataclass(frozen=True, slots=True)
class ModelReady:
    name: str
    pid: int | None
    max_reads: int  # how many of each it takes at once
    max_replies: int
    writer: WriterTraits = field(default_factory=WriterTraits)
    embedder: str = ""  # differs between readers whose embeddings cannot be compared


@dataclass(frozen=True, slots=True)
class ModelBusy:
    """Sent about once a second during long work, so that slow is told apart from hung."""


@dataclass(frozen=True, slots=True)
class ModelDied:
    """It failed to start, or stopped unasked. Every job it held is lost."""

    reason: str  # one line: the cause and the remedy
    bad_input: bool = False  # the file or a setting is wrong, so trying again won't help


@dataclass(frozen=True, slots=True)
class JobDone:
    job_id: int
    result: ModelResult


@dataclass(frozen=True, slots=True)
class JobFailed:
    job_id: int
    reason: str
    code: str = "model_error"


ModelEvent = ModelReady | ModelBusy | ModelDied | JobDone | JobFailed


class Model(Protocol):
    """No method but `stop` blocks or raises; trouble arrives as an event, on any thread."""

    def start(self, notify: Callable[[ModelEvent], None]) -> None:
        """Load the model. Called again after `stop`, possibly from another thread."""

    def submit(self, job_id: int, request: ModelRequest) -> None: ...

    def cancel(self, job_id: int) -> None:
        """Stop work on a job and free its place. No answer is owed for it."""

    def read_ahead(self, request: ReplyRequest) -> None:
        """A reply after these lines is likely, so it may cache them in idle time."""

    def forget(self, conversation: str) -> None:
        """Drop whatever is cached for a conversation."""

    def stop(self) -> None:
        """End within a second, even if hung, and send no more events. Safe to repeat."""


@runtime_checkable
class DoesIdleWork(Protocol):
    """A model with jobs that can wait while another model needs the cores."""

    def hold_idle_work(self, held: bool) -> None: ...
