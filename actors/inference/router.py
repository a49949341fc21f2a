"""Sends each job to the model that has the capability for it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from actors.callbacks import Cancel, Done
from actors.inference.actor import ModelHost, ModelState, Role
from actors.inference.job_queue import QUEUE_LIMITS
from actors.inference.jobs import (
    MODEL_DOWN,
    CancelJob,
    DemandChanged,
    DropCache,
    Job,
    Priority,
    ReadAhead,
    Terms,
)
from actors.inference.port import Model, ModelReady, WriterTraits
from actors.runtime.actor import Clock
from models.memory.lore import both_embedders
from models.reading import second_opinion
from models.reading.danger import settle_danger
from models.reading.occasions import settle_occasion
from models.reading.reading import Reading
from models.why_not import Failure, WhyNot
from models.work import Completion, PictureRequest, ReadRequest, ReplyRequest

SECOND_OPINION_SECONDS = 4
ON_DEMAND_RETRY_SECONDS = 15  # at first; most often it is a download that failed

_NO_VISION = Failure("model_down", "This host runs no model for pictures.")


class Capability(Enum):
    READ = auto()
    SECOND_OPINION = auto()  # may be left out
    WRITE = auto()
    SEE = auto()  # may be left out
    EMBED_LORE = auto()  # may be left out


Routes = Mapping[Capability, ModelHost]


@dataclass(frozen=True, slots=True)
class Models:
    chat: Model
    reader: Model | None = None
    chat_is_local: bool = True
    vision: Model | None = None
    lore: Model | None = None  # used only beside a reader


def route_table(
    models: Models,
    hang_seconds: float = 60,
    on_state: Callable[[Role, ModelState], object] = lambda role, state: None,
) -> Routes:
    """`on_state` is not told of models that load on demand: the program is healthy without."""
    chat = ModelHost(models.chat, "model", hang_seconds, partial(on_state, "model"))
    routes = dict.fromkeys((Capability.READ, Capability.SECOND_OPINION, Capability.WRITE), chat)
    if models.reader is not None:
        on_reader = partial(on_state, "reader")
        routes[Capability.READ] = ModelHost(models.reader, "reader", hang_seconds, on_reader)
        if not models.chat_is_local:  # a server is sent only what it has to answer
            del routes[Capability.SECOND_OPINION]
        if models.lore is not None:
            routes[Capability.EMBED_LORE] = _on_demand(models.lore, "lore_model", hang_seconds)
    if models.vision is not None:
        routes[Capability.SEE] = _vision_host(
            models.vision, hang_seconds, chat if models.chat_is_local else None
        )
    return routes


def _on_demand(model: Model, role: Role, hang_seconds: float) -> ModelHost:
    return ModelHost(
        model,
        role,
        hang_seconds,
        lambda state: None,
        wanted_by=set(),
        first_retry_seconds=ON_DEMAND_RETRY_SECONDS,
    )


def _vision_host(model: Model, hang_seconds: float, local_chat: ModelHost | None) -> ModelHost:
    host = _on_demand(model, "vision", hang_seconds)
    host.gives_way_to = local_chat

    def tell() -> None:
        if host.wanted_by:
            host.mailbox.put(DemandChanged())

    if local_chat:
        local_chat.on_working_changed = tell
    return host


class Router:
    """The guilds' `ModelQueue`."""

    def __init__(self, routes: Routes, clock: Clock) -> None:
        self._routes, self._clock = routes, clock
        self.hosts = tuple(dict.fromkeys(routes.values()))

    def read(self, request: ReadRequest, terms: Terms, done: Done[Reading]) -> Cancel:
        reading = _ReadingJob(self._routes, self._clock, request, terms, done)
        return reading.cancel

    def write(self, request: ReplyRequest, terms: Terms, done: Done[Completion]) -> Cancel:
        return _submit(self._routes[Capability.WRITE], Job(request, terms, done))

    def see(self, request: PictureRequest, terms: Terms, done: Done[Completion]) -> Cancel:
        return self._submit_to(Capability.SEE, Job(request, terms, done), _NO_VISION)

    def want_vision(self, who: object, wanted: bool) -> None:
        self._want(Capability.SEE, who, wanted)

    def embed_lore(self, text: str, terms: Terms, done: Done[bytes]) -> Cancel:
        def finish(read: Reading | WhyNot) -> None:
            done(read if isinstance(read, WhyNot) else b"" if read.language else read.embedding)

        request = ReadRequest(text, addressed=True)  # so that its language is looked at
        return self._submit_to(Capability.EMBED_LORE, Job(request, terms, finish), MODEL_DOWN)

    def want_lore_model(self, who: object, wanted: bool) -> None:
        self._want(Capability.EMBED_LORE, who, wanted)

    def lore_embedder(self) -> str:
        reader, host = self.embedder(), self._routes.get(Capability.EMBED_LORE)
        if reader and host and isinstance(host.state, ModelReady) and not host.has_crashed:
            return both_embedders(reader, host.embedder)
        return reader

    def is_loading_for_lore(self) -> bool:
        hosts = self._routes[Capability.READ], self._routes.get(Capability.EMBED_LORE)
        return any(host and host.state is None for host in hosts)

    def _submit_to(self, capability: Capability, job: Job, if_absent: Failure) -> Cancel:
        if host := self._routes.get(capability):
            return _submit(host, job)
        job.done(if_absent)
        return lambda: None

    def _want(self, capability: Capability, who: object, wanted: bool) -> None:
        host = self._routes.get(capability)
        if host and host.wanted_by is not None:
            (host.wanted_by.add if wanted else host.wanted_by.discard)(who)
            host.mailbox.put(DemandChanged())

    def read_ahead(self, request: ReplyRequest) -> None:
        self._routes[Capability.WRITE].mailbox.put(ReadAhead(request))

    def writer(self) -> WriterTraits:
        return self._routes[Capability.WRITE].writer

    def embedder(self) -> str:
        return self._routes[Capability.READ].embedder

    def drop_cache(self, conversation: str) -> None:
        self._routes[Capability.WRITE].mailbox.put(DropCache(conversation))

    def room(self) -> float:
        host = self._routes[Capability.READ]
        # Its unread mail counts, since under load most of that is more work.
        waiting = host.workload.chatter_waiting + host.mailbox.backlog
        return 1 - waiting / QUEUE_LIMITS[ReadRequest, Priority.CHATTER]

    def has_replies_waiting(self) -> bool:
        return self._routes[Capability.WRITE].workload.replies_waiting > 0


class _ReadingJob:
    """A reading, and then a second opinion if the first leaves a doubt about danger."""

    def __init__(
        self, routes: Routes, clock: Clock, request: ReadRequest, terms: Terms, done: Done[Reading]
    ) -> None:
        self._routes, self._clock = routes, clock
        self._request, self._terms, self._done = request, terms, done
        self._lock = threading.Lock()  # so that no second opinion starts after a cancellation
        self._cancelled = False
        self._cancel_second: Cancel = lambda: None
        self._cancel_first = _submit(routes[Capability.READ], Job(request, terms, self._on_first))

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            self._cancel_first()
            self._cancel_second()

    def _on_first(self, outcome: Reading | WhyNot) -> None:
        request, host = self._request, self._routes.get(Capability.SECOND_OPINION)
        if isinstance(outcome, WhyNot):
            self._done(outcome)
            return
        first = settle_danger(
            settle_occasion(outcome, request.text), request.text, request.addressed
        )
        if (
            host is None
            or self._terms.priority is Priority.BACKGROUND
            or not second_opinion.is_wanted(first, request.addressed)
        ):
            self._done(first)
            return

        def finish(second: Reading | WhyNot) -> None:
            both = second_opinion.merge(first, second) if isinstance(second, Reading) else first
            self._done(settle_danger(both, request.text, request.addressed))

        now = self._clock.now()
        deadline = min(self._terms.deadline, now + SECOND_OPINION_SECONDS)
        terms = self._terms._replace(since=now, deadline=deadline)
        with self._lock:
            if not self._cancelled:
                job = Job(replace(request, danger_only=True), terms, finish)
                self._cancel_second = _submit(host, job)


def _submit(host: ModelHost, job: Job) -> Cancel:
    if host.has_crashed:
        job.done(MODEL_DOWN)
    else:
        host.mailbox.put(job)
    return partial(host.mailbox.put, CancelJob(job))
