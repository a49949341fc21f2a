"""Starts, stops and restarts the guild actors and the inference actors, one for one."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, assert_never

import structlog

from actors.events import GuildMessage, GuildUpdated, MessagePosted, PresenceChanged, StepDone
from actors.guild.actor import GuildActor
from actors.inference.actor import InferenceActor, ModelHost
from actors.inference.jobs import MODEL_DOWN, Job
from actors.inference.router import Router, Routes
from actors.ports import Venue
from actors.requests import Answer, Ask
from actors.runtime.actor import Actor, Alarm, Crash, CrashReport, Runtime, Start
from models.back_off import BackOff
from models.chat.messages import GuildInfo
from models.moment import HOUR, MINUTE

PARK_AFTER_CRASHES = 5
PARKED_FOR = HOUR
HELD_WHILE_RESTARTING = 100
# Past this a guild's chatter is shed, and past twice this its mentions too. Commands never are.
MAILBOX_LIMIT = 2500

UNKNOWN_GUILD = Answer("It is not in that server.", "unknown_guild")
PARKED = Answer("It kept crashing in this server and is parked. See the host's log.", "parked")
_CRASHED = Answer("Something broke while doing that. See the host's log.", "crashed")

Health = Literal["running", "restarting", "parked"]


@dataclass(frozen=True, slots=True)
class GuildAvailable:
    """Safe to repeat: a guild that has an actor keeps it."""

    info: GuildInfo
    venue: Venue
    missed_events: bool = False


@dataclass(frozen=True, slots=True)
class GuildRemoved:
    guild_id: int


@dataclass(frozen=True, slots=True)
class Forward:
    guild_id: int
    message: GuildMessage


@dataclass(frozen=True, slots=True)
class Crashed:
    child: int | ModelHost  # a guild's id, or the model of an inference actor
    crash: Crash


@dataclass(frozen=True, slots=True)
class Barrier:
    """Calls back once everything told before it has been handled."""

    reached: Callable[[], object]


SupervisorMessage = GuildAvailable | GuildRemoved | Forward | Crashed | Barrier


def _new_back_off() -> BackOff:
    return BackOff(0.1, MINUTE, 10 * MINUTE)


@dataclass(slots=True)
class Child:
    info: GuildInfo
    venue: Venue
    actor: GuildActor | None = None
    health: Health = "running"
    restarts: int = 0
    shed: int = 0
    held: deque[GuildMessage] | None = None
    back_off: BackOff = field(default_factory=_new_back_off)


class Supervisor(Actor[SupervisorMessage]):
    """Any thread may call `route`, use `models` and read `children`."""

    def __init__(self, runtime: Runtime, on_crash: CrashReport, routes: Routes) -> None:
        super().__init__(runtime, on_crash)
        self.children: dict[int, Child] = {}
        self.models = Router(routes, runtime.clock)
        self._log = structlog.get_logger()
        self._restarts: dict[int | ModelHost, float] = {}
        self._back_offs = {host: _new_back_off() for host in self.models.actors}

    def route(self, guild_id: int, message: GuildMessage) -> None:
        """A dictionary look-up. Only mail for an actor that is not there takes the long way."""
        child = self.children.get(guild_id)
        actor = child.actor if child else None
        backlog = (actor or self).backlog()
        if backlog >= MAILBOX_LIMIT and _may_shed(message, backlog):
            if child is not None:
                self._count_shed(child)
        elif not (actor and actor.tell(message)) and not self.tell(Forward(guild_id, message)):
            _refuse(message, UNKNOWN_GUILD)

    def handle(self, message: SupervisorMessage | Start | Alarm) -> None:
        match message:
            case Forward(guild_id, mail):
                self._forward(self.children.get(guild_id), mail)
            case GuildAvailable():
                self._admit(message)
            case GuildRemoved(guild_id):
                self._dismiss(guild_id)
            case Crashed(crashed_in, crash):
                if isinstance(crashed_in, ModelHost):
                    self._inference_crashed(crashed_in, crash)
                else:
                    self._guild_crashed(crashed_in, crash)
            case Barrier(reached):
                reached()
            case Start():
                for host in self.models.actors:
                    self._start_inference(host)
            case Alarm():
                self._restart_due()
            case _:
                assert_never(message)
        self.wake_at(min(self._restarts.values(), default=None))

    def release(self) -> None:
        for child in self.children.values():
            if child.actor:
                self._runtime.stop(child.actor)
        for actor in filter(None, self.models.actors.values()):
            self._runtime.stop(actor)

    def _admit(self, event: GuildAvailable) -> None:
        if child := self.children.get(event.info.id):
            child.info = event.info
            self._forward(child, GuildUpdated(event.info, event.missed_events))
        else:
            child = Child(event.info, event.venue)
            self._start_guild(child)
            self.children[event.info.id] = child

    def _dismiss(self, guild_id: int) -> None:
        self._restarts.pop(guild_id, None)
        if child := self.children.pop(guild_id, None):
            if child.actor:
                self._runtime.stop(child.actor)
            for mail in child.held or ():
                _refuse(mail, UNKNOWN_GUILD)

    def _forward(self, child: Child | None, mail: GuildMessage) -> None:
        if child is None:
            _refuse(mail, UNKNOWN_GUILD)
        elif child.health == "parked":
            _refuse(mail, PARKED)
        elif not (child.actor and child.actor.tell(mail)) and not isinstance(mail, StepDone):
            child.held = child.held or deque(maxlen=HELD_WHILE_RESTARTING)
            child.held.append(mail)

    def _report_to_me(self, child: int | ModelHost) -> CrashReport:
        return lambda crash: self.tell(Crashed(child, crash))

    def _start_guild(self, child: Child) -> None:
        report = self._report_to_me(child.info.id)
        actor = GuildActor(self._runtime, report, child.info, child.venue, self.models)
        self._runtime.start(actor, *(child.held or ()))
        child.actor, child.health, child.held = actor, "running", None

    def _start_inference(self, host: ModelHost) -> None:
        actor = InferenceActor(self._runtime, self._report_to_me(host), host)
        self.models.actors[host] = self._runtime.start(actor)

    def _guild_crashed(self, guild_id: int, crash: Crash) -> None:
        _refuse(crash.fatal_message, _CRASHED)
        child = self.children.get(guild_id)
        if child is None or child.actor is not crash.actor:
            return
        log = self._log.bind(actor="guild", guild_id=str(guild_id))
        now = self._runtime.clock.now()
        delay = child.back_off.after_failure(now)
        child.actor, child.health = None, "restarting"
        log.error("actor.crashed", exc_info=crash.error)
        if child.back_off.failures >= PARK_AFTER_CRASHES:
            child.health, delay = "parked", PARKED_FOR
            log.error("actor.parked", retry_in_s=delay)
        self._restarts[guild_id] = now + delay
        later, child.held = child.held or (), None
        for mail in (*crash.unread, *later):
            self._forward(child, mail)

    def _inference_crashed(self, host: ModelHost, crash: Crash) -> None:
        self.models.actors[host] = None
        self._log.error("actor.crashed", actor="inference", exc_info=crash.error)
        now = self._runtime.clock.now()
        self._restarts[host] = now + self._back_offs[host].after_failure(now)
        for job in (crash.fatal_message, *crash.unread):
            if isinstance(job, Job):
                job.done(MODEL_DOWN)

    def _restart_due(self) -> None:
        now = self._runtime.clock.now()
        for child in [key for key, due in self._restarts.items() if due <= now]:
            del self._restarts[child]
            if isinstance(child, ModelHost):
                self._start_inference(child)
                self._log.warning("actor.restarted", actor="inference")
            else:
                self.children[child].restarts += 1
                self._start_guild(self.children[child])
                self._log.warning("actor.restarted", actor="guild", guild_id=str(child))

    def _count_shed(self, child: Child) -> None:
        child.shed += 1
        if child.shed % 1000 == 1:
            self._log.warning("mailbox.full", guild_id=str(child.info.id), count=child.shed)


def _may_shed(message: GuildMessage, backlog: int) -> bool:
    if isinstance(message, MessagePosted):
        return not message.message.mentions_me or backlog >= 2 * MAILBOX_LIMIT
    return isinstance(message, PresenceChanged)


def _refuse(message: object, answer: Answer) -> None:
    if isinstance(message, Ask):
        message.respond(answer)
