"""Picks through the worker process, alone and in a burst."""

from itertools import islice

from adapters.llm.factory import open_model
from adapters.llm.llama.chat_format import Defuser
from adapters.llm.llama.native import Entry, Weights
from adapters.llm.llama.scorer import BATCH_MESSAGES, LocalScorer
from adapters.llm.options import ModelOptions
from benchmarks.model.baseline import THREADS
from benchmarks.model.messages import seconds
from models.work import PickRequest
from tests.adapters.llm.driver import Driver

ROUNDS = 5
BURST = 16


def measure(path, baseline, messages):
    weights = Weights(path, -1, lambda: None)
    scorer = LocalScorer(weights, Defuser(weights.special_tokens.values()), THREADS)
    texts = iter(messages)
    totals = dict.fromkeys(("baseline", "alone", "burst", "bare"), 0.0)
    with Driver(open_model(ModelOptions(calibrate=False), str(path))) as driver:
        baseline.pick("warming up")
        # The sides take turns, so that a drift in the machine's speed touches all alike.
        for _ in range(ROUNDS):
            burst = list(islice(texts, BURST))
            requests = [PickRequest(text) for text in burst]
            totals["baseline"] += sum(seconds(baseline.pick, text) for text in burst)
            totals["bare"] += seconds(_bare_decode, scorer, [scorer.tokens(text) for text in burst])
            # The worker has just seen its cores busy, and needs a moment to take them back.
            driver.run(*[PickRequest("warming up")] * BURST)
            totals["alone"] += sum(seconds(driver.run, request) for request in requests)
            totals["burst"] += seconds(driver.run, *requests)
    each = {name: total / (ROUNDS * BURST) for name, total in totals.items()}
    yield "One pick at a time", each["baseline"], each["alone"]
    yield f"Each pick in a burst of {BURST}", each["baseline"], each["burst"]
    yield "The same, against bare decoding of its tokens", each["bare"], each["burst"]


def _bare_decode(scorer, messages):
    for start in range(0, len(messages), BATCH_MESSAGES):
        batch = messages[start : start + BATCH_MESSAGES]
        for sequence in range(len(batch)):
            scorer.context.copy(BATCH_MESSAGES, sequence)
        scorer.context.decode([Entry(i, len(scorer.prefix), each) for i, each in enumerate(batch)])
        for sequence in range(len(batch)):
            scorer.context.clear(sequence)
