"""Sends each job to the model that has the capability for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

from actors.inference.actor import InferenceActor, ModelHost, ModelState, Role
from actors.inference.jobs import MODEL_DOWN, InferenceOrder, Job, Priority
from actors.inference.port import Model
from actors.runtime.actor import Clock
from models.chat.messages import Failure
from models.reading import second_opinion
from models.reading.danger import settle_danger
from models.reading.reading import Reading
from models.work import ReadRequest, Result

SECOND_OPINION_SECONDS = 4


class Capability(Enum):
    READ = auto()
    SECOND_OPINION = auto()  # the only one that may be left out
    WRITE = auto()


Routes = Mapping[Capability, ModelHost]


@dataclass(frozen=True, slots=True)
class Models:
    chat: Model
    reader: Model | None = None
    chat_is_local: bool = True


def route_table(
    models: Models,
    hang_seconds: float = 60,
    on_state: Callable[[Role, ModelState], object] = lambda role, state: None,
) -> Routes:
    chat = ModelHost(models.chat, "model", hang_seconds, partial(on_state, "model"))
    routes = dict.fromkeys(Capability, chat)
    if models.reader is not None:
        on_reader = partial(on_state, "reader")
        routes[Capability.READ] = ModelHost(models.reader, "reader", hang_seconds, on_reader)
        if not models.chat_is_local:  # a server is sent only what it has to answer
            del routes[Capability.SECOND_OPINION]
    return routes


class Router:
    """Any thread may call it. The supervisor keeps `actors` up to date."""

    def __init__(self, routes: Routes, clock: Clock) -> None:
        self._routes, self._clock = routes, clock
        self.actors: dict[ModelHost, InferenceActor | None] = dict.fromkeys(routes.values())

    def order(self, order: InferenceOrder) -> None:
        if not isinstance(order, Job):
            for actor in filter(None, self.actors.values()):
                actor.tell(order)
        elif isinstance(request := order.request, ReadRequest):
            job = replace(order, done=lambda outcome: self._on_read(order, request, outcome))
            self._send(Capability.READ, job)
        else:
            self._send(Capability.WRITE, order)

    def room(self) -> float:
        actor = self.actors[self._routes[Capability.READ]]
        return actor.room() if actor else 1

    def _send(self, capability: Capability, job: Job) -> None:
        actor = self.actors[self._routes[capability]]
        if not (actor and actor.tell(job)):
            job.done(MODEL_DOWN)

    def _on_read(self, job: Job, request: ReadRequest, outcome: Result | Failure) -> None:
        if not isinstance(outcome, Reading):
            job.done(outcome)
            return
        first = settle_danger(outcome, request.text, request.addressed)
        if (
            Capability.SECOND_OPINION not in self._routes
            or job.priority is Priority.BACKGROUND
            or not second_opinion.is_wanted(first, request.addressed)
        ):
            job.done(first)
            return

        def finish(second: Result | Failure) -> None:
            both = second_opinion.merge(first, second) if isinstance(second, Reading) else first
            job.done(settle_danger(both, request.text, request.addressed))

        deadline = min(job.deadline, self._clock.now() + SECOND_OPINION_SECONDS)
        again = replace(job, request=replace(request, danger_only=True))
        self._send(Capability.SECOND_OPINION, replace(again, deadline=deadline, done=finish))
