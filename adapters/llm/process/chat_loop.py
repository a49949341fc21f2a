"""The chat model's work: readings first, and replies a step at a time between them."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from os import getpid

from actors.inference.port import JobFailed, ModelEvent, ModelReady, WriterTraits
from adapters.llm.llama.cache import KvCache
from adapters.llm.llama.chat_format import Defuser
from adapters.llm.llama.generator import MAX_REPLIES, Writer
from adapters.llm.llama.native import Weights
from adapters.llm.llama.scorer import BATCH_MESSAGES, LocalScorer
from adapters.llm.process.protocol import (
    Abandon,
    DropConversation,
    LoadChatModel,
    Preload,
    Submit,
    WorkerCommand,
)
from adapters.llm.process.signs_of_life import SignsOfLife
from adapters.llm.process.threads import ThreadGovernor
from adapters.llm.word_reader import WordReader
from models.reading.word_prompt import Question
from models.work import ReadRequest, ReplyRequest

# Prompts are read faster in long steps, but a reading has to wait for the step under way.
LONG_STEP_TOKENS = 64
_SHORT_STEP_TOKENS = 16
_GPU_STEP_TOKENS = 256
_READINGS_EXPECTED_SECONDS = 10

# While readings keep coming, replies get this much time for each second that readings take.
_REPLY_SHARE = 0.5


class ChatLoop:
    def __init__(self, load: LoadChatModel, send: Callable[[ModelEvent], None]) -> None:
        self._send = send
        self._show_life = SignsOfLife(send).show
        self._governor = ThreadGovernor(load.threads)
        self._weights = weights = Weights(load.path, load.gpu_layers, self._show_life)
        self._on_gpu = weights.on_gpu
        self._defuse = Defuser(weights.special_tokens.values())
        cache = KvCache(load.cache_mb * 2**20)
        self._writer = Writer(weights, self._defuse, load.context_tokens, cache)
        self._contexts = [self._writer.context]
        self._reader = WordReader(self._open_scorer, load.calibrate)
        self._reader.calibrate()  # now, so that no message has to wait for it
        self._reads: dict[int, ReadRequest] = {}
        self._read_at = -float("inf")
        self._owed_to_replies = 0.0
        send(
            ModelReady(
                load.path.stem,
                getpid(),
                2 * BATCH_MESSAGES,
                MAX_REPLIES,
                WriterTraits(self._on_gpu, takes_opening=True),
            )
        )

    @property
    def has_work(self) -> bool:
        return bool(self._reads) or self._writer.has_work

    def obey(self, command: WorkerCommand) -> None:
        match command:
            case Submit(job_id, ReadRequest() as request):
                self._reads[job_id] = request
            case Submit(job_id, ReplyRequest() as request):
                try:
                    self._writer.add(job_id, request)
                except ValueError as error:
                    self._send(JobFailed(job_id, str(error)))
            case Preload(request):
                with suppress(ValueError):  # the reply itself will say what is wrong
                    self._writer.read_ahead(request)
            case Abandon(job_id):
                self._reads.pop(job_id, None)
                self._writer.cancel(job_id)
            case DropConversation(conversation):
                self._writer.forget(conversation)

    def work(self) -> None:
        threads = self._governor.threads()
        for context in self._contexts:
            context.set_threads(threads)
        replying = self._writer.has_replies
        if replying or self._reads:
            self._show_life()
        started = time.monotonic()
        if self._reads and not (replying and self._owed_to_replies > 0):
            self._read()
            self._read_at = time.monotonic()
            self._owed_to_replies = (self._read_at - started) * _REPLY_SHARE * replying
        else:
            for event in self._writer.step(self._step_tokens(replying)):
                self._send(event)
            self._owed_to_replies -= time.monotonic() - started

    def _read(self) -> None:
        job_ids = list(islice(self._reads, BATCH_MESSAGES))
        for event in self._reader.answer({job_id: self._reads.pop(job_id) for job_id in job_ids}):
            self._send(event)

    def _open_scorer(self, question: Question) -> LocalScorer:
        scorer = LocalScorer(self._weights, self._defuse, question, self._governor.threads())
        self._contexts.append(scorer.context)
        return scorer

    def _step_tokens(self, replying: bool) -> int:
        if self._on_gpu:
            return _GPU_STEP_TOKENS
        quiet = time.monotonic() - self._read_at > _READINGS_EXPECTED_SECONDS
        return LONG_STEP_TOKENS if quiet and replying else _SHORT_STEP_TOKENS
