"""A model on a llama-server or another OpenAI-compatible server."""

import asyncio
import contextlib
import threading
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import aiohttp

from actors.inference.port import JobDone, JobFailed, ModelBusy, ModelDied, ModelEvent, ModelReady
from adapters.llm.event_gate import EventGate
from adapters.llm.options import ModelOptions
from adapters.llm.process.protocol import Abandon, Submit
from adapters.llm.server.api import ServerApi, ServerError
from adapters.llm.server.scorers import ChatScorer, LlamaServerScorer
from adapters.llm.word_reader import WordReader
from models.errors import GuildmateError, InputError
from models.replies.cleaning import MESSAGE_LIMIT
from models.replies.fitting import cap_lines, fit_request, reply_room
from models.replies.length import Length, has_said_enough
from models.replies.prompt import reply_turns
from models.settings.persona import estimate_tokens
from models.work import Completion, ModelRequest, ReadRequest, ReplyRequest

_MAX_READS = 8
_MAX_REPLIES = 4
_TOKENS_PER_TURN = 6


class ServerModel:
    def __init__(self, options: ModelOptions) -> None:
        self._options = options
        self._run: _Run | None = None

    def start(self, notify: Callable[[ModelEvent], None]) -> None:
        self.stop()
        self._run = _Run(self._options, notify)

    def submit(self, job_id: int, request: ModelRequest) -> None:
        if run := self._run:
            run.send(Submit(job_id, request))

    def cancel(self, job_id: int) -> None:
        if run := self._run:
            run.send(Abandon(job_id))

    def read_ahead(self, request: ReplyRequest) -> None:
        """A server is sent only what it has to answer."""

    def forget(self, conversation: str) -> None:
        """Nothing is kept here; the server manages its own cache."""

    def stop(self) -> None:
        run, self._run = self._run, None
        if run:
            run.stop()


class _Run:
    """One connection's life, on an event loop in its own thread."""

    def __init__(self, options: ModelOptions, notify: Callable[[ModelEvent], None]) -> None:
        self._options = options
        self._events = EventGate(notify)
        self._room, self._slots = options.context_tokens, _MAX_REPLIES
        self._inbox: asyncio.Queue[Submit | Abandon] = asyncio.Queue()
        self._reads: dict[int, ReadRequest] = {}
        self._reads_waiting = asyncio.Event()
        self._replies: dict[int, asyncio.Task[None]] = {}
        self._loop = asyncio.new_event_loop()
        self._main = self._loop.create_task(self._serve())
        self._thread = threading.Thread(target=self._run_loop, name="model-server", daemon=True)
        self._thread.start()

    def send(self, command: Submit | Abandon) -> None:
        self._call_soon(self._inbox.put_nowait, command)

    def stop(self) -> None:
        self._events.close()
        self._call_soon(self._main.cancel)
        if threading.current_thread() is not self._thread:
            self._thread.join(timeout=0.9)

    def _call_soon(self, callback: Callable[..., object], *args: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(callback, *args)

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(asyncio.wait([self._main]))

    async def _serve(self) -> None:
        try:
            connector = aiohttp.TCPConnector(limit=_MAX_READS + _MAX_REPLIES)
            async with (
                aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout()) as http,
                asyncio.TaskGroup() as tasks,
            ):
                tasks.create_task(self._show_life())
                api = ServerApi(http, self._options)
                reader = await self._connect(api)
                self._events.emit(ModelReady(str(api.model), None, _MAX_READS, self._slots))
                tasks.create_task(self._read_forever(reader))
                while True:
                    self._obey(await self._inbox.get(), api, tasks)
        except* Exception as errors:
            error = errors.exceptions[0]
            refused = isinstance(error, ServerError) and error.status in (401, 403, 404)
            self._events.emit(ModelDied(_reason(error), refused or isinstance(error, InputError)))

    async def _show_life(self) -> None:
        """Every request has its own deadline, so a wait for the server is never a hang."""
        while True:
            await asyncio.sleep(1)
            self._events.emit(ModelBusy())

    async def _connect(self, api: ServerApi) -> WordReader:
        try:
            listed = {model["id"]: model for model in (await api.call("/v1/models"))["data"] or []}
        except ServerError as error:
            if error.status != 404 or api.model is None:
                raise
            listed = {}  # some hosts list no models
        if api.model is None and len(listed) != 1:
            raise InputError(
                f"The model server offers {len(listed)} models. Load one, or set model_name to "
                f"one of them: {', '.join(map(repr, islice(listed, 10)))}."
            )
        api.model = api.model or next(iter(listed))
        about: dict[str, Any] = listed.get(api.model) or next(iter(listed.values()), {})
        exact = about.get("owned_by") == "llamacpp"
        if exact:
            with contextlib.suppress(ServerError, KeyError):  # a router of models has no context
                props = await api.call("/props")
                self._slots = min(self._slots, props.get("total_slots") or self._slots)
                self._room = min(
                    self._room, props["default_generation_settings"]["n_ctx"] or self._room
                )
        open_scorer = partial(LlamaServerScorer if exact else ChatScorer, api, self._loop)
        return WordReader(open_scorer, self._options.calibrate)

    def _obey(self, command: Submit | Abandon, api: ServerApi, tasks: asyncio.TaskGroup) -> None:
        match command:
            case Submit(job_id, ReadRequest() as request):
                self._reads[job_id] = request
                self._reads_waiting.set()
            case Submit(job_id, ReplyRequest() as request):
                task = self._replies[job_id] = tasks.create_task(self._reply(api, job_id, request))
                task.add_done_callback(lambda _: self._replies.pop(job_id, None))
            case Abandon(job_id):
                self._reads.pop(job_id, None)
                if job_id in self._replies:
                    self._replies[job_id].cancel()

    async def _read_forever(self, reader: WordReader) -> None:
        while True:
            await self._reads_waiting.wait()
            self._reads_waiting.clear()
            jobs, self._reads = self._reads, {}
            try:
                for event in await asyncio.to_thread(reader.answer, jobs):
                    self._events.emit(event)
            except Exception as error:  # an answer of the wrong shape can raise anything
                for job_id in jobs:
                    self._events.emit(JobFailed(job_id, _reason(error)))

    async def _reply(self, api: ServerApi, job_id: int, request: ReplyRequest) -> None:
        try:
            request = cap_lines(request, estimate_tokens)
            choice = await api.chat(
                reply_turns(fit_request(request, _estimated_size, self._room)),
                may_queue=True,
                max_tokens=reply_room(self._room),
                temperature=request.temperature,
                seed=request.seed % 2**31,
            )
            written = choice["message"]["content"] or ""
            text = _shortened(written, request.length)
            cut_off = choice.get("finish_reason") == "length" and text == written
            self._events.emit(JobDone(job_id, Completion(text, cut_off)))
        except Exception as error:
            self._events.emit(JobFailed(job_id, _reason(error)))


def _estimated_size(request: ReplyRequest) -> int:
    return sum(estimate_tokens(turn.content) + _TOKENS_PER_TURN for turn in reply_turns(request))


def _shortened(text: str, length: Length) -> str:
    """Ends where a local model would have been stopped."""
    thought, closing, answer = text.rpartition("</think>")
    ends = (
        end
        for end in range(min(len(answer), MESSAGE_LIMIT))
        if has_said_enough(answer[:end], length) and not answer[end].isalnum()
    )
    return text if "<think>" in answer else thought + closing + answer[: next(ends, None)]


def _reason(error: Exception) -> str:
    if isinstance(error, GuildmateError):
        return str(error)
    return (
        f"The model server's answer was not understood ({type(error).__name__}). "
        "Check that model_url is an OpenAI-compatible server."
    )
