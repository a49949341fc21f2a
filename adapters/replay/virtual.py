"""A clock that is moved by hand, and actors that take turns on the caller's thread.

With no threads to race, the same input and seed always give the same decisions.
"""

import queue
from collections.abc import Hashable
from typing import Any

from actors.runtime.actor import Actor, Start, Started
from adapters.clock import Alarms, Ring
from models.moment import Moment

_STOP = object()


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
        self._mail: queue.SimpleQueue[tuple[Actor[Any], object]] = queue.SimpleQueue()

    def start(self, actor: Started, *mail: object) -> Started:
        for message in (Start(), *mail):
            self.deliver(actor, message)
        return actor

    def deliver(self, actor: Actor[Any], message: object) -> bool:
        alive = not actor.actor_stopped.is_set()
        if alive:
            self._mail.put((actor, message))
        return alive

    def stop(self, actor: Actor[Any]) -> None:
        self.deliver(actor, _STOP)

    def expects_mail(self) -> bool:
        """Whether another thread, such as the model's, still owes an actor a message."""
        return False

    def settle(self) -> None:
        while not self._mail.empty() or self.expects_mail():
            self._handle(*self._mail.get())

    def advance_to(self, time: float) -> None:
        """Rings every alarm on the way, each at its own time."""
        clock = self.clock
        while (due := clock.alarms.soonest()) is not None and due <= time:
            clock.time = max(clock.time, due)
            clock.alarms.pop()()
            self.settle()
        clock.time = max(clock.time, time)

    def _handle(self, actor: Actor[Any], message: object) -> None:
        if actor.actor_stopped.is_set():
            return
        if message is _STOP:
            actor.actor_stopped.set()
            actor.on_stop()
            return
        try:
            actor.on_receive(message)
        except Exception as error:
            actor.actor_stopped.set()
            actor.on_failure(type(error), error, error.__traceback__)
