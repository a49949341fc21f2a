"""Runs actors in turn on the caller's thread, on a clock that is moved by hand.

With no threads to race, the same input and seed always give the same decisions.
"""

import queue
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from actors.runtime.actor import Actor, Stop, Wait
from actors.runtime.alarms import Alarms, Ring
from models.moment import Moment


class VirtualClock:
    def __init__(self, start: float) -> None:
        self.time = start
        self.alarms = Alarms()

    def now(self) -> float:
        return self.time

    def moment(self) -> Moment:
        return Moment(self.time, self.time)

    def set_alarm(self, key: Hashable, when: float | None, ring: Ring) -> None:
        self.alarms.set(key, when, ring)


class InlineRuntime:
    def __init__(self, start: float) -> None:
        self.clock = VirtualClock(start)
        self._turns: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()

    def start(self, kind: type[Actor[Any]], *arguments: Any) -> Stop:
        actor = kind(self, *arguments)

        def stop() -> Wait:
            self._turns.put(partial(_stop, actor))
            return lambda seconds: None

        return stop

    def notify(self, actor: Actor[Any]) -> None:
        self._turns.put(partial(_read_mail, actor))

    def expects_mail(self) -> bool:
        """Whether another thread, such as the model's, still owes an actor a message."""
        return False

    def settle(self) -> None:
        while not self._turns.empty() or self.expects_mail():
            self._turns.get()()

    def advance_to(self, time: float) -> None:
        """Rings every alarm on the way, each at its own time."""
        clock = self.clock
        while (due := clock.alarms.soonest()) is not None and due <= time:
            clock.time = max(clock.time, due)
            clock.alarms.pop()()
            self.settle()
        clock.time = max(clock.time, time)


def _read_mail(actor: Actor[Any]) -> None:
    if not actor.actor_stopped.is_set():
        try:
            actor.on_receive("mail")
        except Exception as error:
            actor.actor_stopped.set()
            actor.on_failure(type(error), error, error.__traceback__)


def _stop(actor: Actor[Any]) -> None:
    if not actor.actor_stopped.is_set():
        actor.actor_stopped.set()
        actor.on_stop()
