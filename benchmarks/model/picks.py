"""Picks through the `pick` command, alone and in a burst, second opinions included."""

from itertools import islice

from adapters.llm.files.fetch import fetch_model
from adapters.llm.llama.encoder import BATCH_TEXTS, Encoder
from adapters.llm.llama.native import Weights
from benchmarks.model.messages import seconds
from models.reading.excerpts import excerpts
from tests.pick_process import picking

ROUNDS = 12
BURST = 16


def measure(path, baseline, messages):
    encoder = Encoder(Weights(fetch_model("reader"), 0, lambda: None), adapter=None)
    texts = iter(messages)
    totals = dict.fromkeys(("baseline", "alone", "burst", "bare"), 0.0)
    with picking("--model", path) as pick:
        baseline.pick("warming up")
        # The sides take turns, so that a drift in the machine's speed touches all alike.
        for _ in range(ROUNDS):
            burst = list(islice(texts, BURST))
            tokens = [encoder.tokens(part) for text in burst for part in excerpts(text, False)]
            totals["baseline"] += sum(seconds(baseline.pick, text) for text in burst)
            totals["bare"] += seconds(_bare_encode, encoder, tokens)
            totals["alone"] += sum(seconds(pick, text) for text in burst)
            totals["burst"] += seconds(pick, *burst)
    each = {name: total / (ROUNDS * BURST) for name, total in totals.items()}
    yield "One pick at a time", each["baseline"], each["alone"]
    yield f"Each pick in a burst of {BURST}", each["baseline"], each["burst"]
    yield "The same, against the bare base encoder on one thread", each["bare"], each["burst"]


def _bare_encode(encoder, texts):
    for start in range(0, len(texts), BATCH_TEXTS):
        encoder.encode(texts[start : start + BATCH_TEXTS], threads=1)
