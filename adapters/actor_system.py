"""The running actors, as an asyncio program sees them."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import structlog

from actors.inference.actor import ModelState, Role
from actors.inference.port import ModelDied, ModelReady
from actors.inference.router import Models, route_table
from actors.requests import Answer, Ask, Request
from actors.runtime.actor import Crash
from actors.runtime.threads import ThreadRuntime
from actors.supervisor import STOPPING_SECONDS, Barrier, supervise
from adapters.clock import SystemClock
from models.errors import GuildmateError, InputError

ANSWER_SECONDS = 260  # a little more than any task may take
_TIMED_OUT = Answer(
    "The bot did not answer in time. Try again, or tell whoever runs it.", "timeout"
)


class ActorSystem:
    """`ended` gets a result when the program is asked to stop, or the error that stops it."""

    def __init__(self, models: Models, hang_seconds: float, patient: bool) -> None:
        self._loop = asyncio.get_running_loop()
        self._patient = patient
        self.ended: asyncio.Future[None] = self._loop.create_future()
        self.model_loaded = asyncio.Event()  # set once all have loaded, and stays set
        self.clock = SystemClock()
        routes = route_table(models, hang_seconds, partial(self.soon, self._model_changed))
        self.model_states: dict[Role, ModelState] = {
            host.role: None for host in routes.values() if host.wanted_by is None
        }
        self._supervised = supervise(ThreadRuntime(self.clock), routes, self._supervisor_died)
        self.guilds, self.models = self._supervised.guilds, self._supervised.models

    @property
    def model_state(self) -> ModelState:
        """The chat model's, unless the reader is worse off."""
        states = self.model_states.values()
        died = next((each for each in states if isinstance(each, ModelDied)), None)
        return died or (None if None in states else self.model_states["model"])

    async def ask(self, guild_id: int, request: Request, seconds: float = ANSWER_SECONDS) -> Answer:
        answers: asyncio.Queue[Answer] = asyncio.Queue()
        self.guilds.route(guild_id, Ask(request, lambda a: self.soon(answers.put_nowait, a)))
        try:
            async with asyncio.timeout(seconds):
                return await answers.get()
        except TimeoutError:
            return _TIMED_OUT

    def soon(self, callback: Callable[..., object], *arguments: Any) -> None:
        """Runs a callback on the event loop, from any thread."""
        with suppress(RuntimeError):  # the loop has closed, so nobody is waiting
            self._loop.call_soon_threadsafe(callback, *arguments)

    def end(self, error: Exception | None = None) -> None:
        if self.ended.done():
            return
        if error is None:
            self.ended.set_result(None)
        else:
            self.ended.set_exception(error)

    async def guilds_started(self) -> None:
        started = asyncio.Event()
        self._supervised.tell(Barrier(lambda: self.soon(started.set)))
        await started.wait()

    def stop(self) -> None:
        self._supervised.stop()(STOPPING_SECONDS + 0.2)
        for host in self.models.hosts:
            host.model.stop()
        self.clock.close()

    def _model_changed(self, role: Role, state: ModelState) -> None:
        self.model_states[role] = state
        if all(isinstance(each, ModelReady) for each in self.model_states.values()):
            self.model_loaded.set()
        elif isinstance(state, ModelDied) and not self.model_loaded.is_set():
            if state.bad_input:
                self.end(InputError(state.reason))
            elif not self._patient:
                self.end(GuildmateError(state.reason))

    def _supervisor_died(self, crash: Crash) -> None:
        error = crash.error
        structlog.get_logger().critical("actor.crashed", actor="supervisor", exc_info=error)
        self.soon(self.end, GuildmateError(f"The supervisor crashed: {error!r}. Start it again."))


@asynccontextmanager
async def running(
    models: Models, hang_seconds: float, patient: bool = False
) -> AsyncIterator[ActorSystem]:
    """A `patient` system keeps trying a model that fails to start; another ends with its error."""
    actors = ActorSystem(models, hang_seconds, patient)
    try:
        yield actors
    finally:
        actors.stop()
