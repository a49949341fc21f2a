"""The base actor, and what actors run on: threads in service, one queue in a replay."""

import queue
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import pykka
from pykka.messages import _ActorStop

from models.moment import Moment

Message = TypeVar("Message")


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since the epoch, by a clock that never jumps."""

    def moment(self) -> Moment: ...

    def set_alarm(self, key: Hashable, when: float | None, ring: Callable[[], object]) -> None:
        """Replaces the alarm of that key; None clears it. `ring` must not block."""


@dataclass(frozen=True, slots=True)
class Start:
    """Every actor's first message. Pykka reports no failure in `on_start`, so none starts there."""


@dataclass(frozen=True, slots=True)
class Alarm:
    """A time that the actor asked for has come."""


@dataclass(frozen=True, slots=True)
class Crash:
    actor: "Actor[Any]"
    error: BaseException
    fatal_message: object  # not to be handled again, but whoever sent it may be waiting
    unread: tuple[Any, ...]


class Actor(pykka.ThreadingActor, Generic[Message]):
    """Handles one message at a time, and reports its own crash with the mail it had not read."""

    use_daemon_thread = True  # a stuck actor must not keep the process alive
    actor_inbox: "queue.SimpleQueue[Any]"

    def __init__(self, runtime: "Runtime", on_crash: "CrashReport") -> None:
        super().__init__()
        self._runtime = runtime
        self._on_crash = on_crash
        self._alarm: float | None = None
        self._fatal_message: object = None
        self._thread: threading.Thread | None = None

    def handle(self, message: Message | Start | Alarm) -> None:
        raise NotImplementedError

    def release(self) -> None:
        """Lets go of whatever it holds outside itself, after a stop or a crash."""

    def tell(self, message: Message | Start | Alarm) -> bool:
        """Safe from any thread. False if the actor is gone."""
        return self._runtime.deliver(self, message)

    def backlog(self) -> int:
        return self.actor_inbox.qsize()

    def wake_at(self, when: float | None) -> None:
        if when != self._alarm:
            self._alarm = when
            self._runtime.clock.set_alarm(self, when, lambda: self.tell(Alarm()))

    def join(self, seconds: float) -> None:
        """Pykka marks an actor stopped before `on_stop`; this waits until that has run too."""
        if self._thread is not None:
            self._thread.join(seconds)

    def on_start(self) -> None:
        self._thread = threading.current_thread()

    def on_receive(self, message: Any) -> None:
        if type(message) is Alarm:
            self._alarm = None
        try:
            self.handle(message)
        except BaseException as error:
            self._fatal_message = message
            if isinstance(error, Exception):
                raise
            # Pykka would stop every actor for one of these.
            raise RuntimeError(f"{type(error).__name__} in a handler") from error

    def on_stop(self) -> None:
        self.wake_at(None)
        self.release()

    def on_failure(self, exception_type: Any, exception_value: Any, traceback: Any) -> None:
        unread = [self.actor_inbox.get().message for _ in range(self.actor_inbox.qsize())]
        try:
            self.on_stop()
        finally:
            mail = tuple(m for m in unread if not isinstance(m, Start | Alarm | _ActorStop))
            self._on_crash(Crash(self, exception_value, self._fatal_message, mail))

    @staticmethod
    def _create_actor_inbox() -> "queue.SimpleQueue[Any]":
        return queue.SimpleQueue()  # several times quicker than pykka's Queue


CrashReport = Callable[[Crash], object]
Started = TypeVar("Started", bound=Actor[Any])


class Runtime(Protocol):
    @property
    def clock(self) -> Clock: ...

    def start(self, actor: Started, *mail: object) -> Started:
        """The mail is queued first, so it is reported unread if the actor crashes at once."""

    def deliver(self, actor: Actor[Any], message: object) -> bool: ...

    def stop(self, actor: Actor[Any]) -> None: ...


@dataclass(frozen=True, slots=True)
class ThreadRuntime:
    """Pykka's own way: a thread for each actor."""

    clock: Clock

    def start(self, actor: Started, *mail: object) -> Started:
        # What pykka's `start` does after constructing; a caller needs the actor, not just a ref.
        pykka.ActorRegistry.register(actor.actor_ref)
        for message in (Start(), *mail):
            self.deliver(actor, message)
        actor._start_actor_loop()
        return actor

    def deliver(self, actor: Actor[Any], message: object) -> bool:
        try:
            actor.actor_ref.tell(message)
        except pykka.ActorDeadError:
            return False
        return True

    def stop(self, actor: Actor[Any]) -> None:
        actor.actor_ref.stop(block=False)
