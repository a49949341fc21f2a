"""What a guild may ask of the models, and what an inference actor is told."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from actors.callbacks import Cancel, Done
from actors.inference.port import WriterTraits
from models.reading.reading import Reading
from models.why_not import Failure
from models.work import Completion, ModelRequest, PictureRequest, ReadRequest, ReplyRequest

MODEL_DOWN = Failure("model_down", "The model is not running. The host's log says why.")


class Priority(IntEnum):
    COMMAND = 0
    DIRECT = 1
    CHATTER = 2
    BACKGROUND = 3


class Terms(NamedTuple):
    owner: int  # owners take turns
    priority: Priority
    since: float  # when whoever wants it began to wait
    deadline: float


class ModelQueue(Protocol):
    """Any thread may call it. `done` is called once, unless the job is cancelled."""

    def read(self, request: ReadRequest, terms: Terms, done: Done[Reading]) -> Cancel: ...

    def write(self, request: ReplyRequest, terms: Terms, done: Done[Completion]) -> Cancel: ...

    def see(self, request: PictureRequest, terms: Terms, done: Done[Completion]) -> Cancel: ...

    def want_vision(self, who: object, wanted: bool) -> None:
        """The vision model is loaded only while somebody wants it."""

    def embed_lore(self, text: str, terms: Terms, done: Done[bytes]) -> Cancel:
        """The lore model's embedding, which is empty if the text is not in English."""

    def want_lore_model(self, who: object, wanted: bool) -> None:
        """The lore model is loaded only while somebody wants it."""

    def lore_embedder(self) -> str:
        """`embedder`, joined with the lore model's name while that is running."""

    def is_loading_for_lore(self) -> bool:
        """Whether `lore_embedder` is about to change, for one who wants the lore model."""

    def read_ahead(self, request: ReplyRequest) -> None: ...

    def writer(self) -> WriterTraits: ...

    def embedder(self) -> str:
        """Names what makes the readings' embeddings. Empty with no reader, or until it loads."""

    def drop_cache(self, conversation: str) -> None: ...

    def room(self) -> float:
        """The share of the queue for reading chatter that is free."""

    def has_replies_waiting(self) -> bool: ...


@dataclass(frozen=True, slots=True, eq=False)
class Job:
    request: ModelRequest
    terms: Terms
    done: Done[Any]  # of the result that goes with the request


@dataclass(frozen=True, slots=True)
class CancelJob:
    job: Job


@dataclass(frozen=True, slots=True)
class ReadAhead:
    request: ReplyRequest


@dataclass(frozen=True, slots=True)
class DropCache:
    conversation: str


@dataclass(frozen=True, slots=True)
class DemandChanged:
    """Who wants the model, or whether the one that it gives way to is working."""
