"""The owner of one model: feeds it jobs, and restarts it when it dies or hangs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, assert_never

import structlog

from actors.callbacks import TOO_LATE
from actors.inference.job_queue import JobQueue
from actors.inference.jobs import (
    MODEL_DOWN,
    CancelJob,
    DemandChanged,
    DropCache,
    Job,
    Priority,
    ReadAhead,
)
from actors.inference.port import (
    DoesIdleWork,
    JobDone,
    JobFailed,
    Model,
    ModelBusy,
    ModelDied,
    ModelEvent,
    ModelReady,
    WriterTraits,
)
from actors.runtime.actor import Actor, Alarm, CrashReport, Runtime, Start
from actors.runtime.mailbox import Mailbox
from models.back_off import BackOff
from models.why_not import Failure, WhyNot
from models.work import AskedPicture, IdlePicture, ModelResult, ReadRequest, ReplyRequest

LOADING_SECONDS = 600
_SWEEP_SECONDS = 1.0

Role = Literal["model", "reader", "lore_model", "vision"]  # in the log; "model" is the chat model
ModelState = ModelReady | ModelDied | None  # None while it loads


@dataclass(frozen=True, slots=True)
class FromModel:
    run: object  # which start of the model it came from
    event: ModelEvent


InferenceMessage = Job | CancelJob | ReadAhead | DropCache | DemandChanged | FromModel


class Workload(NamedTuple):
    chatter_waiting: int = 0
    replies_waiting: int = 0
    owes_mail: bool = True  # the model is loading or working
    is_working: bool = False


@dataclass(slots=True, eq=False)
class ModelHost:
    """A model, and what outlives any one actor of it. Any thread may read it."""

    model: Model
    role: Role
    hang_seconds: float
    on_state: Callable[[ModelState], object]
    mailbox: Mailbox[InferenceMessage | Alarm] = field(default_factory=Mailbox)
    writer: WriterTraits = field(default_factory=WriterTraits)
    embedder: str = ""
    state: ModelState = None
    has_crashed: bool = False  # until the supervisor starts another actor
    workload: Workload = field(default_factory=Workload)
    wanted_by: set[object] | None = None  # None if it is always loaded
    first_retry_seconds: float = 0.5
    gives_way_to: "ModelHost | None" = None  # its idle work waits while that model works
    on_working_changed: Callable[[], object] = lambda: None


class InferenceActor(Actor[InferenceMessage]):
    def __init__(self, runtime: Runtime, on_crash: CrashReport, host: ModelHost) -> None:
        super().__init__(runtime, host.mailbox, on_crash)
        self._host, self._model, self._clock = host, host.model, runtime.clock
        self._log = structlog.get_logger()
        self._queue = JobQueue()
        self._run: object = None
        self._state: ModelState = None
        self._last_sign_of_life = self._restart_at = self._next_sweep = 0.0
        self._back_off = BackOff(host.first_retry_seconds, 300, LOADING_SECONDS + 60)
        self._is_off = True  # nobody wants the model

    def handle(self, message: InferenceMessage | Start | Alarm) -> None:
        match message:
            case Job() if self._is_off or isinstance(self._state, ModelDied):
                message.done(MODEL_DOWN)
            case Job():
                self._queue.add(message)
            case FromModel(run, event):
                if run is self._run:
                    self._hear(event)
            case CancelJob(job):
                self._withdraw(job)
            case ReadAhead(request):
                if isinstance(self._state, ModelReady):
                    self._model.read_ahead(request)
            case DropCache(conversation):
                if isinstance(self._state, ModelReady):
                    self._model.forget(conversation)
            case Start() | DemandChanged():
                self._follow_demand()
            case Alarm():
                self._sweep()
            case _:
                assert_never(message)

    def after_mail(self) -> None:
        """Only now, so that a job whose cancellation came with it is never started."""
        self._start_jobs()
        was_working = self._host.workload.is_working
        self._host.workload = Workload(
            self._queue.waiting(ReadRequest, Priority.CHATTER),
            self._queue.waiting(ReplyRequest, Priority.DIRECT),
            (self._state is None and not self._is_off) or bool(self._queue.running),
            bool(self._queue.running),
        )
        if self._host.workload.is_working != was_working:
            self._host.on_working_changed()
        self.wake_at(self._next_alarm())

    def release(self) -> None:
        self._model.stop()
        self._fail_all()

    def _follow_demand(self) -> None:
        is_wanted = self._host.wanted_by is None or bool(self._host.wanted_by)
        if is_wanted and self._is_off:
            self._is_off = False
            self._start_model()
        elif not is_wanted and not self._is_off:
            self._is_off, self._run = True, None
            self.release()
            self._set_state(None)
            self._log.info(f"{self._host.role}.stopped")
        self._give_way()

    def _give_way(self) -> None:
        other, model = self._host.gives_way_to, self._model
        if other and isinstance(self._state, ModelReady) and isinstance(model, DoesIdleWork):
            model.hold_idle_work(other.workload.is_working)

    def _start_model(self) -> None:
        self._run = run = object()
        self._set_state(None)
        self._model.start(lambda event: self._mailbox.put(FromModel(run, event)))

    def _set_state(self, state: ModelState) -> None:
        self._state, self._last_sign_of_life = state, self._clock.now()
        self._host.state = state
        self._host.on_state(state)

    def _hear(self, event: ModelEvent) -> None:
        self._last_sign_of_life = self._clock.now()
        match event:
            case JobDone(job_id, result):
                self._finish(job_id, result)
            case JobFailed(job_id, reason, code):
                self._finish(job_id, Failure(code, reason))
            case ModelReady():
                self._log.info(f"{self._host.role}.started", pid=event.pid, model=event.name)
                self._host.writer, self._host.embedder = event.writer, event.embedder
                self._set_state(event)
                self._give_way()
            case ModelDied():
                self._on_death(event)
            case ModelBusy():
                pass
            case _:
                assert_never(event)

    def _on_death(self, death: ModelDied) -> None:
        self._run = None
        self._model.stop()
        delay = self._back_off.after_failure(self._clock.now())
        self._restart_at = self._clock.now() + delay
        self._log.error(f"{self._host.role}.died", detail=death.reason, retry_in_s=delay)
        self._set_state(death)
        self._fail_all()

    def _fail_all(self) -> None:
        lost, self._queue = self._queue.jobs(), JobQueue()
        for job in lost:
            job.done(MODEL_DOWN)

    def _start_jobs(self) -> None:
        if not isinstance(self._state, ModelReady):
            return
        now = self._clock.now()
        if not self._queue.running:
            self._last_sign_of_life = now
        slots: dict[type, int] = {
            ReadRequest: self._state.max_reads,
            ReplyRequest: self._state.max_replies,
            # A slot each, so that a picture that is asked about never waits for an idle one.
            AskedPicture: 1,
            IdlePicture: 1,
        }
        for job_id, job in self._queue.start_next(slots, now):
            self._model.submit(job_id, job.request)

    def _finish(self, job_id: int, outcome: ModelResult | WhyNot) -> None:
        if job := self._queue.end(job_id, not isinstance(outcome, WhyNot), self._clock.now()):
            job.done(outcome)

    def _withdraw(self, job: Job) -> None:
        if (job_id := self._queue.withdraw(job, self._clock.now())) is not None:
            self._model.cancel(job_id)

    def _sweep(self) -> None:
        now = self._clock.now()
        if self._is_off:
            return
        if isinstance(self._state, ModelDied):
            if now >= self._restart_at:
                self._start_model()
            return
        patience = self._host.hang_seconds if self._state else LOADING_SECONDS
        if (self._queue.running or not self._state) and now - self._last_sign_of_life >= patience:
            self._on_death(ModelDied(f"The model gave no sign of life for {patience:g} s."))
        for job in self._queue.jobs():
            if now > job.terms.deadline:
                self._withdraw(job)
                job.done(TOO_LATE)

    def _next_alarm(self) -> float | None:
        if self._is_off:
            return None
        if isinstance(self._state, ModelDied):
            return self._restart_at
        now = self._clock.now()
        if now >= self._next_sweep:
            if self._state and self._queue.is_empty:
                return None
            self._next_sweep = now + _SWEEP_SECONDS
        return self._next_sweep
