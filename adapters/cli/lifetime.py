"""What the long-running commands share: ending in order, and reading standard input."""

import asyncio
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any

import structlog

from adapters.actor_system import ActorSystem
from models.back_off import BackOff
from models.moment import HOUR, MINUTE

_CLOSING_SECONDS = 1.0
_SECONDS_TO_STOP = 4
_LINES_READ_AHEAD = 256
_LONGEST_LINE = 4000  # Discord's own limit; the rest of a line is passed over


async def until_ended(actors: ActorSystem, *work: Coroutine[Any, Any, None]) -> None:
    """Runs until one piece of work finishes, the actor system ends, or SIGTERM or Ctrl-C comes."""

    def on_signal(*_signal: object) -> None:
        actors.soon(actors.end)
        # A name look-up or a closing socket cannot be interrupted. The worker dies with its parent.
        last_resort = threading.Timer(_SECONDS_TO_STOP, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, on_signal)
    tasks = [asyncio.create_task(each) for each in work]
    tasks.append(asyncio.create_task(_wake_on_signals()))
    done, _ = await asyncio.wait([actors.ended, *tasks], return_when=asyncio.FIRST_COMPLETED)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=_CLOSING_SECONDS)
    for finished in done:
        finished.result()


async def _wake_on_signals() -> None:
    """Python runs a handler only once the main thread wakes, and an idle loop may not for hours."""
    receiver, sender = socket.socketpair()
    with receiver, sender:
        receiver.setblocking(False)
        sender.setblocking(False)
        earlier = signal.set_wakeup_fd(sender.fileno())
        try:
            while True:
                await asyncio.get_running_loop().sock_recv(receiver, 64)
        finally:
            signal.set_wakeup_fd(earlier)


async def in_background(name: str, work: Callable[[], Awaitable[None]]) -> None:
    """Starts the work again whenever it raises. It never returns, so it never ends the program."""
    back_off = BackOff(first=1, longest=10 * MINUTE, forgiven_after=HOUR)
    while True:
        try:
            await work()
            await asyncio.Event().wait()
        except Exception:
            delay = back_off.after_failure(time.monotonic())
            structlog.get_logger().exception("background.failed", reason=name, retry_in_s=delay)
            await asyncio.sleep(delay)


async def input_lines(actors: ActorSystem) -> AsyncIterator[str]:
    """Read on a thread, since asyncio can wait on a pipe but not on a file."""
    lines: asyncio.Queue[str | None] = asyncio.Queue()
    room = threading.Semaphore(_LINES_READ_AHEAD)

    def read() -> None:
        # A file object of its own: a thread blocked in sys.stdin would hang the interpreter's exit.
        with open(
            sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False
        ) as file:
            while line := file.readline(_LONGEST_LINE):
                rest = line
                while rest and not rest.endswith("\n"):
                    rest = file.readline(_LONGEST_LINE)
                room.acquire()
                actors.soon(lines.put_nowait, line)
        actors.soon(lines.put_nowait, None)

    threading.Thread(target=read, name="stdin", daemon=True).start()
    while (line := await lines.get()) is not None:
        room.release()
        yield line
