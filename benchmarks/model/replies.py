"""Replies in running conversations: four guilds in turn, three new messages each time.

The writer runs in this process, because the worker does not announce a first token.
"""

import itertools
import time
from dataclasses import replace
from statistics import mean

from adapters.llm.llama.cache import KvCache
from adapters.llm.llama.generator import Writer
from adapters.llm.process.chat_loop import LONG_STEP_TOKENS
from benchmarks.model.baseline import THREADS
from benchmarks.model.messages import SPEAKERS, seconds
from tests.adapters.llm.driver import chat
from tests.adapters.llm.parts import Loaded

GUILDS = 4
HISTORY = 20
NEW = 3
ROUNDS = 4  # enough for each conversation to shed its old lines once


class TimedWriter(Writer):
    def reply(self, request):
        """The text, how many tokens were drawn, and the seconds to the first and to the end."""
        self._drawn = []
        started = time.perf_counter()
        self.add(0, request)
        while self.has_replies:
            done = list(self.step(LONG_STEP_TOKENS))
        whole = time.perf_counter() - started
        return done[0].result.text, len(self._drawn), self._drawn[0] - started, whole

    def idle(self):
        while self.has_work:
            list(self.step(LONG_STEP_TOKENS))

    def _write(self, draft, row):
        completion = super()._write(draft, row)
        self._drawn.append(time.perf_counter())
        return completion


def measure(path, baseline, messages):
    model = Loaded(path)
    writer = TimedWriter(model.weights, model.defuse, 4096, KvCache(2**30))
    writer.context.set_threads(THREADS)
    spoken = map("{}: {}".format, itertools.cycle(SPEAKERS), messages)
    chats = {str(guild): list(itertools.islice(spoken, HISTORY - 1)) for guild in range(GUILDS)}
    for name, lines in chats.items():
        lines.append(f"Miku: {writer.reply(chat(*lines, conversation=name))[0]}")
    theirs, ours, idle = [], [], []
    for _, (name, lines) in itertools.product(range(ROUNDS), chats.items()):
        lines += itertools.islice(spoken, NEW)
        request = chat(*lines, conversation=name)
        text, tokens, *times = writer.reply(request)
        ours.append(times)
        idle.append(seconds(writer.idle))
        window = replace(request, history=request.history[-HISTORY - NEW :])
        theirs.append(baseline.reply(window, tokens))
        lines.append(f"Miku: {text}")
    (their_first, their_whole), (first, whole) = (
        map(mean, zip(*times, strict=True)) for times in (theirs, ours)
    )
    yield "First token of a reply", their_first, first
    yield "That whole reply, at equal length", their_whole, whole
    yield "The same, counting work done when idle", their_whole, whole + mean(idle)
