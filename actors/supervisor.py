"""Starts, stops and restarts the guild actors and the inference actors, one for one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, assert_never

import structlog
from pydantic import ValidationError

from actors import events, requests
from actors.guild import controls
from actors.guild.actor import GuildActor
from actors.guilds import UNKNOWN_GUILD, Admitted, Child, Dismissed, Guilds
from actors.inference.actor import InferenceActor, ModelHost, Workload
from actors.inference.jobs import MODEL_DOWN, Job
from actors.inference.router import Router, Routes
from actors.outcomes import GuildChanged, GuildOutcome
from actors.requests import Answer, Ask
from actors.runtime.actor import Actor, Alarm, Crash, CrashReport, Runtime, Start, Stop
from actors.runtime.mailbox import Mailbox
from models.back_off import BackOff
from models.guild.state import GuildState
from models.memory.notes import WhichNotes
from models.moment import HOUR, MINUTE

PARK_AFTER_CRASHES = 5
PARKED_FOR = HOUR
STOPPING_SECONDS = 1.5

PARKED = Answer(
    "The bot kept crashing in this server, so it has stopped here for now. Tell whoever runs it.",
    "parked",
)
_CRASHED = Answer("Something went wrong in the bot. Try again, or tell whoever runs it.", "crashed")


@dataclass(frozen=True, slots=True)
class Crashed:
    child: Child | ModelHost
    crash: Crash


@dataclass(frozen=True, slots=True)
class MailWhileParked:
    child: Child


@dataclass(frozen=True, slots=True)
class Barrier:
    """Calls back once everything told before it has been handled."""

    reached: Callable[[], object]


SupervisorMessage = Admitted | Dismissed | Crashed | MailWhileParked | Barrier


class Supervised(NamedTuple):
    guilds: Guilds
    models: Router
    tell: Callable[[Barrier], object]
    stop: Stop


def supervise(runtime: Runtime, routes: Routes, on_crash: CrashReport) -> Supervised:
    mailbox = Mailbox[SupervisorMessage | Alarm]()
    models = Router(routes, runtime.clock)
    stop = runtime.start(Supervisor, mailbox, on_crash, models)
    return Supervised(Guilds(mailbox.put), models, mailbox.put, stop)


class Supervisor(Actor[SupervisorMessage]):
    def __init__(
        self,
        runtime: Runtime,
        mailbox: Mailbox[SupervisorMessage | Alarm],
        on_crash: CrashReport,
        models: Router,
    ) -> None:
        super().__init__(runtime, mailbox, on_crash)
        self._models, self._clock = models, runtime.clock
        self._log = structlog.get_logger()
        self._running: dict[Child | ModelHost, Stop] = {}
        self._restarts: dict[Child | ModelHost, float] = {}
        self._back_offs: dict[Child | ModelHost, BackOff] = {}

    def handle(self, message: SupervisorMessage | Start | Alarm) -> None:
        match message:
            case Admitted(child):
                self._start(child)
            case Dismissed(child):
                self._dismiss(child)
            case Crashed(crashed, crash):
                self._on_child_crash(crashed, crash)
            case MailWhileParked(child):
                if child.health == "parked":
                    _answer_without_actor(child, PARKED)
            case Barrier(reached):
                reached()
            case Start():
                for host in self._models.hosts:
                    self._start(host)
            case Alarm():
                self._restart_due()
            case _:
                assert_never(message)
        self.wake_at(min(self._restarts.values(), default=None))

    def release(self) -> None:
        deadline = self._clock.now() + STOPPING_SECONDS
        for wait in [stop() for stop in reversed(self._running.values())]:
            wait(deadline - self._clock.now())
        for child in self._restarts:
            if isinstance(child, Child):
                _answer_without_actor(child, _CRASHED)

    def _start(self, child: Child | ModelHost) -> None:
        def report(crash: Crash) -> None:
            self._mailbox.put(Crashed(child, crash))

        if isinstance(child, ModelHost):
            child.has_crashed = False
            self._running[child] = self._runtime.start(InferenceActor, report, child)
        else:
            child.health = "running"
            self._running[child] = self._runtime.start(
                GuildActor, child.mailbox, report, child.info, child.ports, self._models
            )

    def _dismiss(self, child: Child) -> None:
        self._restarts.pop(child, None)
        self._back_offs.pop(child, None)
        if stop := self._running.pop(child, None):
            stop()
        else:
            _answer_without_actor(child, UNKNOWN_GUILD)

    def _on_child_crash(self, child: Child | ModelHost, crash: Crash) -> None:
        if isinstance(crash.fatal_message, Ask):
            crash.fatal_message.respond(_CRASHED)
        if self._running.pop(child, None) is None:  # it had been dismissed
            assert isinstance(child, Child)
            _answer_without_actor(child, UNKNOWN_GUILD)
            return
        back_off = self._back_offs.setdefault(child, BackOff(0.1, MINUTE, 10 * MINUTE))
        delay = back_off.after_failure(self._clock.now())
        log = self._log_of(child)
        log.error("actor.crashed", exc_info=crash.error)
        if isinstance(child, ModelHost):
            child.has_crashed, child.workload = True, Workload(owes_mail=False)
            for job in (crash.fatal_message, *child.mailbox.take()):
                if isinstance(job, Job):
                    job.done(MODEL_DOWN)
        elif back_off.failures < PARK_AFTER_CRASHES:
            child.health = "restarting"
        else:
            child.health, delay = "parked", PARKED_FOR
            log.error("actor.parked", retry_in_s=delay)
            parked = child
            child.mailbox.attach(lambda: self._mailbox.put(MailWhileParked(parked)))
        self._restarts[child] = self._clock.now() + delay

    def _restart_due(self) -> None:
        for child in [key for key, due in self._restarts.items() if due <= self._clock.now()]:
            del self._restarts[child]
            if isinstance(child, Child):
                child.restarts += 1
            self._start(child)
            self._log_of(child).warning("actor.restarted")

    def _log_of(self, child: Child | ModelHost) -> structlog.typing.FilteringBoundLogger:
        log: structlog.typing.FilteringBoundLogger = self._log
        if isinstance(child, ModelHost):
            return log.bind(actor="inference")
        return log.bind(actor="guild", guild_id=str(child.info.id))


def _answer_without_actor(child: Child, refusal: Answer) -> None:
    """Empties the mailbox. What erases needs only the store, so it is still carried out."""
    guild_id, ports = child.info.id, child.ports
    for mail in child.mailbox.take():
        if which := _notes_erased_by(mail):
            ports.store.notes.erase(guild_id, which)
        if not isinstance(mail, Ask):
            continue
        if not isinstance(mail.request, requests.ConsentChange):
            mail.respond(refusal)
            continue
        try:
            state = GuildState.from_stored(ports.store.load(guild_id))
        except ValidationError:
            mail.respond(refusal)
            continue
        text = controls.apply_consent(state, mail.request, ports.chat.now())
        changed = GuildChanged(type(mail.request).__name__)
        ports.publish(GuildOutcome(guild_id, ports.kind, ports.chat.now(), changed))
        ports.store.save(guild_id, state.to_stored(), mail.respond_once_stored(text))


def _notes_erased_by(mail: object) -> WhichNotes | None:
    match mail.request if isinstance(mail, Ask) else mail:
        case requests.Forget():
            return WhichNotes()
        case requests.SetOptOut(member_id, True):
            return WhichNotes(member_id)
        case events.MessagesDeleted(_, message_ids):
            return WhichNotes(message_ids=message_ids)
        case events.ChannelGone(channel_id, True):
            return WhichNotes(channel_ids=frozenset([channel_id]))
    return None
