"""An encoder's work: the excerpts of waiting messages, a batch at a time.

The lore model's readings hold only an embedding and the language, as it knows only English.
"""

import zlib
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from os import getpid
from pathlib import Path

import numpy as np

from actors.inference.port import JobDone, ModelEvent, ModelReady
from adapters.llm.llama.encoder import BATCH_TEXTS, Encoder
from adapters.llm.llama.native import Weights
from adapters.llm.process.protocol import Abandon, LoadLoreModel, LoadReader, Submit, WorkerCommand
from models.reading.excerpts import combine, excerpts
from models.reading.heads import Floats, Heads, as_embedding
from models.reading.language import foreign_language
from models.reading.reading import Reading
from models.work import ReadRequest

# A second thread gains little on passes this short, and stalls whenever the chat model has its
# core. The chat model's own count follows the cores that this process leaves free.
_THREADS = 1


@dataclass(slots=True)
class _Message:
    job_id: int
    excerpts: list[str]
    language: str
    parts: list[Reading] = field(default_factory=list)


class ReaderLoop:
    def __init__(
        self, load: LoadReader | LoadLoreModel, send: Callable[[ModelEvent], None]
    ) -> None:
        self._send = send
        self._read: Callable[[Floats], Reading]
        if isinstance(load, LoadReader):
            adapter, self._read = load.adapter, Heads(np.load(load.heads)).read
        else:
            adapter, self._read = None, _embed
            foreign_language("Ça charge les langues.")  # now, as a reply would not wait for that
        self._encoder = Encoder(Weights(load.path, 0, lambda: None), adapter)
        self._waiting: deque[_Message] = deque()
        self._encoder.encode([self._encoder.tokens("The first pass is slow.")], _THREADS)
        embedder = _fingerprint(load.path, adapter)
        send(ModelReady(load.path.stem, getpid(), 2 * BATCH_TEXTS, 0, embedder=embedder))

    @property
    def has_work(self) -> bool:
        return bool(self._waiting)

    def obey(self, command: WorkerCommand) -> None:
        match command:
            case Submit(job_id, ReadRequest(text, addressed)):
                language = foreign_language(text) if addressed else ""
                self._waiting.append(_Message(job_id, excerpts(text, addressed), language))
            case Abandon(job_id):
                self._waiting = deque(each for each in self._waiting if each.job_id != job_id)

    def work(self) -> None:
        """One excerpt of each message, so that a long one holds no other up."""
        batch = [self._waiting.popleft() for _ in range(min(len(self._waiting), BATCH_TEXTS))]
        tokens = [self._encoder.tokens(each.excerpts[len(each.parts)]) for each in batch]
        for message, states in zip(batch, self._encoder.encode(tokens, _THREADS), strict=True):
            message.parts.append(self._read(states))
            if len(message.parts) < len(message.excerpts):
                self._waiting.append(message)
            else:
                self._send(
                    JobDone(
                        message.job_id, replace(combine(message.parts), language=message.language)
                    )
                )


def _embed(states: Floats) -> Reading:
    return Reading(embedding=as_embedding(states.mean(axis=0)))


def _fingerprint(*paths: Path | None) -> str:
    checksum = 0
    for path in filter(None, paths):
        with path.open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"
