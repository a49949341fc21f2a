"""How far quantized copies of a model stray from the original, and how fast they run.

python -m benchmarks.quantization ORIGINAL.gguf COPY.gguf...
"""

import sys
import time
from pathlib import Path

import numpy as np

from adapters.llm.llama.native import Context, Entry, Weights
from benchmarks.model.baseline import THREADS
from benchmarks.model.messages import chat_messages

MESSAGES = 90
STEP = 64
WRITTEN_TOKENS = 48


def measure(path):
    """Log-probabilities after every token of some chat, and tokens a second read and written."""
    weights = Weights(path, 0, lambda: None)
    tokens = weights.tokenize_prompt("\n".join(chat_messages(None)[:MESSAGES]))
    context = Context(weights, len(tokens) + STEP, STEP)
    context.set_threads(THREADS)

    def speed(count, step):
        context.clear(0)
        began = time.perf_counter()
        for start in range(0, count, step):
            context.decode([Entry(0, start, tokens[start : start + step])])
        return count / (time.perf_counter() - began)

    logits = []
    for start in range(0, len(tokens), STEP):
        entries = [
            Entry(0, at, [token]) for at, token in enumerate(tokens[start : start + STEP], start)
        ]
        logits += [context.logits(row).copy() for row in context.decode(entries)]
    scores = np.array(logits)
    scores -= scores.max(axis=1, keepdims=True)
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
    return scores, speed(4 * STEP, STEP), speed(WRITTEN_TOKENS, 1)


if __name__ == "__main__":
    original = None
    for path in map(Path, sys.argv[1:]):
        scores, reads, writes = measure(path)
        original = scores if original is None else original
        divergence = (np.exp(original) * (original - scores)).sum(axis=1).mean()
        agrees = (original.argmax(axis=1) == scores.argmax(axis=1)).mean()
        print(
            f"{path.name}: {path.stat().st_size / 1e9:.1f} GB, KL divergence {divergence:.3f}, "
            f"same first choice for {agrees:.1%} of {len(scores)} tokens, "
            f"reads {reads:.0f} and writes {writes:.1f} tokens a second"
        )
