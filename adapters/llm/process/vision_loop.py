"""The vision model's work: pictures that are asked about at once, and the others in idle time."""

import queue
from collections.abc import Callable
from contextlib import suppress
from os import getpid
from typing import NoReturn

from actors.inference.port import JobDone, JobFailed, ModelEvent, ModelReady
from adapters.llm.llama.native import Weights
from adapters.llm.llama.vision import Vision
from adapters.llm.process.protocol import (
    Abandon,
    HoldIdleWork,
    LoadVisionModel,
    Submit,
    WorkerCommand,
)
from adapters.llm.process.signs_of_life import SignsOfLife
from adapters.llm.process.threads import ThreadGovernor
from adapters.pictures.decoding import decode
from models.pictures.descriptions import describe
from models.why_not import Failure
from models.work import AskedPicture, Completion, IdlePicture, PictureRequest

_NOTHING_SAID = Failure("model_error", "The vision model said nothing about the picture.")


class VisionLoop:
    """A picture is one long call into llama.cpp, so commands are also taken from inside it."""

    def __init__(
        self,
        load: LoadVisionModel,
        send: Callable[[ModelEvent], None],
        inbox: "queue.SimpleQueue[WorkerCommand]",
    ) -> None:
        self._send, self._inbox = send, inbox
        self._jobs: dict[int, PictureRequest] = {}
        self._current: int | None = None  # None too once it has been broken off
        self._is_held = False
        self._show_life = SignsOfLife(send).show
        self._governor = ThreadGovernor(load.threads)
        threads = self._governor.threads()  # all of them: the projector's count cannot be changed
        weights = Weights(load.path, load.gpu_layers, self._show_life)
        self._vision = Vision(weights, load.projector, threads, load.tile, self._goes_on)
        send(ModelReady(load.path.stem, getpid(), 0, 0))

    def run(self) -> NoReturn:
        while True:
            if self._jobs and self._inbox.empty():
                self._work()
            else:
                self._obey(self._inbox.get())

    def _obey(self, command: WorkerCommand) -> None:
        match command:
            case Submit(job_id, AskedPicture() | IdlePicture() as request):
                self._jobs[job_id] = request
            case Abandon(job_id):
                self._jobs.pop(job_id, None)
            case HoldIdleWork(held):
                self._is_held = held

    def _next(self) -> int | None:
        return min(self._jobs, key=self._is_idle, default=None)

    def _is_idle(self, job_id: int) -> bool:
        return isinstance(self._jobs[job_id], IdlePicture)

    def _work(self) -> None:
        """An idle picture that has to make way stays among the jobs, and starts again later."""
        self._current = job_id = self._next()
        assert job_id is not None
        result = self._describe(self._jobs[job_id])
        if self._current is None:
            return
        del self._jobs[job_id]
        if isinstance(result, Failure):
            self._send(JobFailed(job_id, result.detail, result.reason))
        else:
            self._send(JobDone(job_id, Completion(result)))

    def _describe(self, request: PictureRequest) -> str | Failure:
        picture = decode(request.data) if self._goes_on() else _NOTHING_SAID
        if isinstance(picture, Failure):
            return picture
        try:
            self._vision.look(picture)
            return describe(request, self._vision.answer) or _NOTHING_SAID
        except RuntimeError as error:
            return Failure("model_error", f"The vision model could not read it: {error}")
        finally:
            self._vision.forget()

    def _goes_on(self) -> bool:
        while self._current is not None:
            self._show_life()
            while not self._inbox.empty():
                self._obey(self._inbox.get())
            if self._next() != self._current:
                self._current = None
            elif self._is_held and self._is_idle(self._current):
                with suppress(queue.Empty):
                    self._obey(self._inbox.get(timeout=1))
            else:
                self._vision.context.set_threads(self._governor.threads())
                return True
        return False
