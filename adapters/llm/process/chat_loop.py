"""The worker's main loop: picks first, replies a step at a time between them, chores when idle."""

import queue
import time
from collections.abc import Callable
from itertools import islice
from os import getpid

from actors.inference.port import JobDone, JobFailed, ModelBusy, ModelEvent, ModelReady
from adapters.llm.calibrator import Calibrator
from adapters.llm.files.gguf_file import fingerprint
from adapters.llm.llama.cache import KvCache
from adapters.llm.llama.chat_format import Defuser
from adapters.llm.llama.generator import MAX_REPLIES, Writer
from adapters.llm.llama.native import Weights
from adapters.llm.llama.scorer import BATCH_MESSAGES, LocalScorer
from adapters.llm.picker import Picker
from adapters.llm.process.protocol import Cancel, Command, Forget, Load, Submit
from adapters.llm.process.threads import ThreadGovernor
from models.work import PickRequest, ReplyRequest

# Prompts are read faster in long steps, but a pick has to wait for the step under way.
LONG_STEP_TOKENS = 64
_SHORT_STEP_TOKENS = 16
_GPU_STEP_TOKENS = 256
_PICKS_EXPECTED_SECONDS = 10

# While picks keep coming, replies get this much time for each second that picks take.
_REPLY_SHARE = 0.5


class Engine:
    def __init__(self, load: Load, send: Callable[[ModelEvent], None]) -> None:
        self._send = send
        self._busy_at = time.monotonic()
        self._governor = ThreadGovernor(load.threads)
        weights = Weights(load.path, load.gpu_layers, self._show_life)
        self._on_gpu = weights.on_gpu
        defuse = Defuser(weights.special_tokens.values())
        self._scorer = LocalScorer(weights, defuse, self._governor.threads())
        self._writer = Writer(weights, defuse, load.context_tokens, KvCache(load.cache_mb * 2**20))
        calibrator = Calibrator(fingerprint(load.path), load.cache_folder)
        self._picker = Picker(self._scorer, calibrator, load.calibrate)
        self._picker.warm_up()
        self._picks: dict[int, PickRequest] = {}
        self._picked_at = -float("inf")
        self._owed_to_replies = 0.0
        send(ModelReady(load.path.stem, getpid(), 2 * BATCH_MESSAGES, MAX_REPLIES))

    def run(self, inbox: queue.SimpleQueue[Command]) -> None:
        while True:
            idle = not (self._picks or self._writer.has_work or self._picker.has_chores)
            if idle or not inbox.empty():
                self._obey(inbox.get())
            else:
                self._work()

    def _obey(self, command: Command) -> None:
        match command:
            case Submit(job_id, PickRequest() as request):
                self._picks[job_id] = request
            case Submit(job_id, ReplyRequest() as request):
                try:
                    self._writer.add(job_id, request)
                except ValueError as error:
                    self._send(JobFailed(job_id, str(error)))
            case Cancel(job_id):
                self._picks.pop(job_id, None)
                self._writer.cancel(job_id)
            case Forget(conversation):
                self._writer.forget(conversation)

    def _work(self) -> None:
        threads = self._governor.threads()
        self._scorer.context.set_threads(threads)
        self._writer.context.set_threads(threads)
        replying = self._writer.has_replies
        if replying or self._picks:
            self._show_life()
        started = time.monotonic()
        if self._picks and not (replying and self._owed_to_replies > 0):
            self._pick()
            self._picked_at = time.monotonic()
            self._owed_to_replies = (self._picked_at - started) * _REPLY_SHARE * replying
        elif self._writer.has_work:
            for event in self._writer.step(self._step_tokens(replying)):
                self._send(event)
            self._owed_to_replies -= time.monotonic() - started
        else:
            self._picker.do_chore()

    def _pick(self) -> None:
        job_ids = list(islice(self._picks, BATCH_MESSAGES))
        rankings = self._picker.pick([self._picks.pop(job_id) for job_id in job_ids])
        for job_id, ranking in zip(job_ids, rankings, strict=True):
            self._send(JobDone(job_id, ranking))

    def _step_tokens(self, replying: bool) -> int:
        if self._on_gpu:
            return _GPU_STEP_TOKENS
        quiet = time.monotonic() - self._picked_at > _PICKS_EXPECTED_SECONDS
        return LONG_STEP_TOKENS if quiet and replying else _SHORT_STEP_TOKENS

    def _show_life(self) -> None:
        if time.monotonic() - self._busy_at >= 1:
            self._busy_at = time.monotonic()
            self._send(ModelBusy())
