"""The owner of one model: queues work fairly, and restarts the model when it dies or hangs."""

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, assert_never

import structlog

from actors.inference.jobs import (
    MODEL_DOWN,
    TOO_LATE,
    Cancel,
    DropCache,
    InferenceOrder,
    Job,
    Priority,
)
from actors.inference.port import (
    JobDone,
    JobFailed,
    Model,
    ModelBusy,
    ModelDied,
    ModelEvent,
    ModelReady,
)
from actors.runtime.actor import Actor, Alarm, CrashReport, Runtime, Start
from models.back_off import BackOff
from models.chat.messages import Failure
from models.fair_queue import FairQueue
from models.work import ReadRequest, ReplyRequest, Result

QUEUE_LIMITS = {
    (ReadRequest, Priority.COMMAND): 5000,
    (ReadRequest, Priority.DIRECT): 20_000,
    (ReadRequest, Priority.CHATTER): 500,
    (ReadRequest, Priority.BACKGROUND): 20_000,
    (ReplyRequest, Priority.COMMAND): 5000,
    (ReplyRequest, Priority.DIRECT): 500,
    (ReplyRequest, Priority.CHATTER): 500,
}
# A batch full of one guild's flood would make every other guild wait for all of it.
RUNNING_PER_OWNER = 4
LOADING_SECONDS = 600
_SWEEP_SECONDS = 1.0
_OVERLOADED = Failure("overloaded", "The model had too much to do.")

Role = Literal["model", "reader"]  # as the log names the chat model and the reader
ModelState = ModelReady | ModelDied | None  # None while it loads


@dataclass(frozen=True, slots=True)
class FromModel:
    run: int  # which start of the model it came from
    event: ModelEvent


@dataclass(frozen=True, slots=True, eq=False)
class ModelHost:
    model: Model
    role: Role
    hang_seconds: float
    on_state: Callable[[ModelState], object]


class InferenceActor(Actor[InferenceOrder | FromModel]):
    def __init__(self, runtime: Runtime, on_crash: CrashReport, host: ModelHost) -> None:
        super().__init__(runtime, on_crash)
        self._host, self._model, self._clock = host, host.model, runtime.clock
        self._log = structlog.get_logger()
        self._waiting = {key: FairQueue[Job](limit) for key, limit in QUEUE_LIMITS.items()}
        self._queued: dict[object, Job] = {}  # by key
        self._running: dict[int, Job] = {}
        self._load: Counter[object] = Counter()  # running jobs, by kind and by kind and owner
        self._ids = itertools.count()
        self._run = 0
        self._state: ModelState = None
        self._last_sign_of_life = self._restart_at = self._next_sweep = 0.0
        self._back_off = BackOff(first=0.5, longest=300, forgiven_after=LOADING_SECONDS + 60)

    def handle(self, message: InferenceOrder | FromModel | Start | Alarm) -> None:
        match message:
            case Job():
                self._accept(message)
            case FromModel(run, event):
                if run == self._run:
                    self._hear(event)
            case Cancel(job):
                self._withdraw(job)
            case DropCache(conversation):
                if isinstance(self._state, ModelReady):
                    self._model.forget(conversation)
            case Start():
                self._start_model()
            case Alarm():
                self._sweep()
            case _:
                assert_never(message)
        self._dispatch()
        self.wake_at(self._next_alarm())

    def room(self) -> float:
        """For any thread. Its own mail counts, since under load most of that is more work."""
        waiting = len(self._waiting[ReadRequest, Priority.CHATTER]) + self.backlog()
        return 1 - waiting / QUEUE_LIMITS[ReadRequest, Priority.CHATTER]

    def awaits_model(self) -> bool:
        return self._state is None or bool(self._running)

    def release(self) -> None:
        self._model.stop()
        self._fail_all()

    def _start_model(self) -> None:
        self._run = run = self._run + 1
        self._set_state(None)

        def notify(event: ModelEvent) -> None:
            self.tell(FromModel(run, event))

        self._model.start(notify)

    def _set_state(self, state: ModelState) -> None:
        self._state, self._last_sign_of_life = state, self._clock.now()
        self._host.on_state(state)

    def _hear(self, event: ModelEvent) -> None:
        self._last_sign_of_life = self._clock.now()
        match event:
            case JobDone(job_id, result):
                self._finish(job_id, result)
            case JobFailed(job_id, reason):
                self._finish(job_id, Failure("model_error", reason, fault=True))
            case ModelReady():
                self._log.info(f"{self._host.role}.started", pid=event.pid, model=event.name)
                self._set_state(event)
            case ModelDied():
                self._on_death(event)
            case ModelBusy():
                pass
            case _:
                assert_never(event)

    def _on_death(self, death: ModelDied) -> None:
        self._run += 1
        self._model.stop()
        delay = self._back_off.after_failure(self._clock.now())
        self._restart_at = self._clock.now() + delay
        self._log.error(f"{self._host.role}.died", detail=death.reason, retry_in_s=delay)
        self._set_state(death)
        self._fail_all()

    def _fail_all(self) -> None:
        for job_id in list(self._running):
            self._finish(job_id, MODEL_DOWN)
        for job in list(self._queued.values()):
            self._withdraw(job)
            job.done(MODEL_DOWN)

    def _accept(self, job: Job) -> None:
        if isinstance(self._state, ModelDied):
            job.done(MODEL_DOWN)
            return
        self._queued[job.key] = job
        if shed := self._waiting[type(job.request), job.priority].push(job.owner, job):
            del self._queued[shed.key]
            shed.done(_OVERLOADED)

    def _dispatch(self) -> None:
        if not self._queued or not isinstance(self._state, ModelReady):
            return
        room = {ReadRequest: self._state.max_reads, ReplyRequest: self._state.max_replies}
        for (kind, _), waiting in self._waiting.items():
            while waiting and self._load[kind] < room[kind]:
                job = waiting.pop(lambda owner: self._load[kind, owner] < RUNNING_PER_OWNER)  # noqa: B023
                if job is None:
                    break
                self._submit(job)

    def _submit(self, job: Job) -> None:
        del self._queued[job.key]
        now = self._clock.now()
        if now > job.deadline:
            job.done(TOO_LATE)
            return
        if not self._running:
            self._last_sign_of_life = now
        job_id = next(self._ids)
        self._running[job_id] = job
        self._load[type(job.request)] += 1
        self._load[type(job.request), job.owner] += 1
        self._model.submit(job_id, job.request)

    def _finish(self, job_id: int, outcome: Result | Failure | None) -> None:
        if job := self._running.pop(job_id, None):
            for key in (type(job.request), (type(job.request), job.owner)):
                self._load[key] -= 1
                if not self._load[key]:
                    del self._load[key]
            if outcome is not None:
                job.done(outcome)

    def _withdraw(self, job: Job) -> None:
        if queued := self._queued.pop(job.key, None):
            self._waiting[type(job.request), job.priority].remove(job.owner, queued)
        for job_id in [job_id for job_id, each in self._running.items() if each.key is job.key]:
            self._model.cancel(job_id)
            self._finish(job_id, None)

    def _sweep(self) -> None:
        now = self._clock.now()
        if isinstance(self._state, ModelDied):
            if now >= self._restart_at:
                self._start_model()
            return
        patience = self._host.hang_seconds if self._state else LOADING_SECONDS
        if (self._running or not self._state) and now - self._last_sign_of_life >= patience:
            self._on_death(ModelDied(f"The model gave no sign of life for {patience:g} s."))
        jobs = (*self._queued.values(), *self._running.values())
        for job in [job for job in jobs if now > job.deadline]:
            self._withdraw(job)
            job.done(TOO_LATE)

    def _next_alarm(self) -> float | None:
        if isinstance(self._state, ModelDied):
            return self._restart_at
        now = self._clock.now()
        if now >= self._next_sweep:
            if self._state and not self._running and not self._queued:
                return None
            self._next_sweep = now + _SWEEP_SECONDS
        return self._next_sweep
