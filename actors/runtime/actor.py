"""The base actor, and what it needs from whatever runs it."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, Protocol

import pykka

from actors.runtime.mailbox import Mailbox, Message
from models.moment import Moment

Wait = Callable[[float], object]  # for at most that many seconds
Stop = Callable[[], Wait]  # takes effect after the mail that is already there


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
    error: BaseException
    fatal_message: object  # not to be handled again, but whoever sent it may be waiting


CrashReport = Callable[[Crash], object]


class Runtime(Protocol):
    """Threads in service, and one queue in a replay."""

    @property
    def clock(self) -> Clock: ...

    def start(self, kind: "type[Actor[Any]]", *arguments: object) -> Stop:
        """Makes `kind(self, *arguments)`, and runs it."""

    def notify(self, actor: "Actor[Any]") -> None:
        """Has the actor read its mailbox, if it is still alive. Safe from any thread."""


class Actor(pykka.ThreadingActor, Generic[Message]):
    """Handles its mail one message at a time, and reports its own crash."""

    use_daemon_thread = True  # a stuck actor must not keep the process alive

    def __init__(
        self, runtime: Runtime, mailbox: Mailbox[Message | Alarm], on_crash: CrashReport
    ) -> None:
        super().__init__()
        self._runtime, self._mailbox, self._on_crash = runtime, mailbox, on_crash
        self._alarm: float | None = None
        self._has_started = False
        self._fatal_message: object = None
        mailbox.attach(lambda: runtime.notify(self))

    def handle(self, message: Message | Start | Alarm) -> None:
        raise NotImplementedError

    def after_mail(self) -> None:
        """Runs when it has handled all the mail that it found."""

    def release(self) -> None:
        """Lets go of whatever it holds outside itself, after a stop or a crash."""

    def wake_at(self, when: float | None) -> None:
        when = None if when == math.inf else when
        if when != self._alarm:
            self._alarm = when
            self._runtime.clock.set_alarm(self, when, lambda: self._mailbox.put(Alarm()))

    def on_receive(self, message: object) -> None:
        if not self._has_started:
            self._has_started = True
            self._handle(Start())
        for mail in self._mailbox.take():
            self._handle(mail)
        self.after_mail()

    def on_stop(self) -> None:
        self.wake_at(None)
        self.release()

    def on_failure(self, exception_type: Any, exception_value: Any, traceback: Any) -> None:
        try:
            self.on_stop()
        finally:
            self._on_crash(Crash(exception_value, self._fatal_message))

    def _handle(self, message: Message | Start | Alarm) -> None:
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
