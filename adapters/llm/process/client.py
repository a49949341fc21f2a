"""The bot's side of a model that runs in a child process."""

import contextlib
import itertools
import pickle
import queue
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable
from typing import IO

from actors.inference.port import ModelBusy, ModelDied, ModelEvent
from adapters.llm.event_gate import EventGate
from adapters.llm.process.protocol import (
    Abandon,
    DropConversation,
    HoldIdleWork,
    Load,
    Preload,
    Submit,
    WorkerCommand,
)
from adapters.llm.process.spawning import start_module
from models.errors import GuildmateError, InputError
from models.work import ModelRequest, ReplyRequest


class ChildModel:
    def __init__(self, load: Load | Callable[[], Load]) -> None:
        """A function may take minutes, as for a download. It is called at each start."""
        self._load = load
        self._run: _Run | None = None

    def start(self, notify: Callable[[ModelEvent], None]) -> None:
        self.stop()
        self._run = _Run(self._load, notify)

    def submit(self, job_id: int, request: ModelRequest) -> None:
        self._send(Submit(job_id, request))

    def cancel(self, job_id: int) -> None:
        self._send(Abandon(job_id))

    def read_ahead(self, request: ReplyRequest) -> None:
        self._send(Preload(request))

    def forget(self, conversation: str) -> None:
        self._send(DropConversation(conversation))

    def hold_idle_work(self, held: bool) -> None:
        self._send(HoldIdleWork(held))

    def stop(self) -> None:
        run, self._run = self._run, None
        if run:
            run.stop()

    def _send(self, command: WorkerCommand) -> None:
        if run := self._run:
            run.outbox.put(command)


class _Run:
    """One life of the process. Threads serve its pipes, so a hung worker blocks no caller."""

    def __init__(
        self, load: Load | Callable[[], Load], notify: Callable[[ModelEvent], None]
    ) -> None:
        self.outbox: queue.SimpleQueue[WorkerCommand | None] = queue.SimpleQueue()
        self._load = load
        self._events = EventGate(notify)
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._thread = _spawn(self._supervise)

    def stop(self) -> None:
        self._events.close()
        with self._lock:
            if self._process is None:  # and none will start now
                return
            self._process.kill()  # it holds nothing that needs saving
        if threading.current_thread() is not self._thread:
            self._thread.join(timeout=0.9)

    def _prepare(self, prepare: Callable[[], Load]) -> Load | None:
        """Shows life meanwhile, so that a long download is not taken for a hang."""
        ended = threading.Event()

        def show_life() -> None:
            while not (ended.wait(1) or self._events.closed):
                self._events.emit(ModelBusy())

        _spawn(show_life)
        try:
            return prepare()
        except Exception as error:  # a converter may raise anything over a file that has changed
            reason = str(error) if isinstance(error, GuildmateError) else repr(error)
            self._events.emit(ModelDied(reason, bad_input=isinstance(error, InputError)))
            return None
        finally:
            ended.set()

    def _supervise(self) -> None:
        load = self._prepare(self._load) if callable(self._load) else self._load
        if load is None:
            return
        # Linux ties the worker's life to the thread that starts it, so that must be this one.
        try:
            with self._lock:
                if self._events.closed:
                    return
                self._process = process = start_module("adapters.llm.process.worker")
        except OSError as error:
            self._events.emit(
                ModelDied(f"Cannot start the model process: {error}. Free some memory.")
            )
            return
        assert process.stdin and process.stdout and process.stderr
        last_words: deque[bytes] = deque(maxlen=1)
        helpers = (
            _spawn(self._write_commands, process.stdin, load),
            _spawn(last_words.extend, filter(bytes.strip, process.stderr)),
        )
        with process.stdout, process.stderr:
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._events.emit(pickle.load(process.stdout))
            status = process.wait()
            self.outbox.put(None)
            for helper in helpers:
                helper.join()
        self._events.emit(ModelDied(_cause_of_death(status, b"".join(last_words))))

    def _write_commands(self, pipe: IO[bytes], load: Load) -> None:
        with contextlib.suppress(OSError), pipe:
            for command in itertools.chain([load], iter(self.outbox.get, None)):
                pickle.dump(command, pipe)
                pipe.flush()
                del command  # it may hold a picture, and the next may be long in coming


def _spawn(target: Callable[..., object], *args: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=args, name="model-pipe", daemon=True)
    thread.start()
    return thread


def _cause_of_death(status: int, last_words: bytes) -> str:
    how = signal.strsignal(-status) if status < 0 else f"status {status}"
    detail = last_words.decode(errors="replace").strip()[:300]
    return (
        f"The model process ended ({how}{f': {detail}' if detail else ''}). "
        "If it happens again, check the free memory or try a smaller model."
    )
