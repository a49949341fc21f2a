"""Runs each actor on a thread of its own, as pykka does."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pykka

from actors.runtime.actor import Actor, Clock, Stop, Wait


@dataclass(frozen=True, slots=True)
class ThreadRuntime:
    clock: Clock

    def start(self, kind: type[Actor[Any]], *arguments: object) -> Stop:
        running = kind.start(self, *arguments)

        def stop() -> Wait:
            stopped = running.stop(block=False)

            def wait(seconds: float) -> None:
                with suppress(pykka.Timeout):
                    stopped.get(timeout=max(seconds, 0))

            return wait

        return stop

    def notify(self, actor: Actor[Any]) -> None:
        with suppress(pykka.ActorDeadError):  # its mail waits for its successor
            actor.actor_ref.tell("mail")
