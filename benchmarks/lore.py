"""How often the right lore is recalled, and how time and memory grow with the lore.

python -m benchmarks.lore [tuning]
"""

import sys
import time
import tracemalloc
from functools import partial
from statistics import median
from timeit import timeit

import numpy as np

from adapters.llm.factory import open_lore_model, open_reader
from adapters.llm.options import ModelOptions
from models.reading.reading import Reading
from tests.adapters.llm.driver import Driver
from tests.lore_set import in_english, indexed, messages, results, sources

SIZES = (1000, 10_000)
_NOTHING_TO_RECALL = ("small talk", "not covered")
_rng = np.random.default_rng(1)


def passages(count: int) -> list:
    return [passage for source in sources(count) for passage in source.passages]


def quality(title: str, half: str, read=None, embed=None) -> None:
    by_kind = results(indexed(passages(500), read, embed), read, half, embed)
    by_kind["all questions"] = [
        each for kind, right in by_kind.items() if kind not in _NOTHING_TO_RECALL for each in right
    ]
    print(f"{title}, 500 passages, the {half} half:")
    for kind, right in by_kind.items():
        wanted = "recall nothing" if kind in _NOTHING_TO_RECALL else "recall the right passage"
        print(f"  {kind:<14} {sum(right):>3} of {len(right):>3} {wanted} ({np.mean(right):.0%})")


def random_readings(*texts: str) -> list[Reading]:
    """Time and memory do not depend on what the numbers are."""
    vectors = _rng.normal(scale=384**-0.5, size=(len(texts), 384)).astype(np.float16)
    return [Reading(embedding=vector.tobytes()) for vector in vectors]


def random_embeddings(*texts: str) -> list[bytes]:
    return [reading.embedding for reading in random_readings(*texts)]


def cost(size: int) -> tuple[float, float, float]:
    """The median and the 95th percentile of a recall in milliseconds, and the index's megabytes."""
    lore, times = passages(size), []
    tracemalloc.start()
    index = indexed(lore, random_readings, random_embeddings)
    megabytes = tracemalloc.get_traced_memory()[0] / 1e6
    tracemalloc.stop()
    for _, message, _ in messages("tuning"):
        (reading,), (embedding,) = random_readings(message), random_embeddings(message)
        start = time.perf_counter()
        index.recall(message, reading, embedding)
        times.append(1000 * (time.perf_counter() - start))
    return median(times), float(np.percentile(times, 95)), megabytes


def embedding_time(lore_model: Driver) -> float:
    """The median, in milliseconds."""
    embed = in_english(lore_model)
    return 1000 * median(
        timeit(partial(embed, text), number=1) for _, text, _ in messages("tuning")
    )


if __name__ == "__main__":
    half = sys.argv[1] if len(sys.argv) > 1 else "frozen"
    options = ModelOptions()
    with Driver(open_reader(options)) as reader, Driver(open_lore_model(options)) as lore_model:
        quality("With the lore model", half, reader.read, in_english(lore_model))
        quality("With the reader alone", half, reader.read)
        print(f"The lore model takes {embedding_time(lore_model):.1f} ms for a message.")
    quality("By words alone", half)
    small, large = costs = [cost(size) for size in SIZES]
    for size, (usual, slow, megabytes) in zip(SIZES, costs, strict=True):
        print(f"{size:>6,} passages: {usual:.2f} ms, p95 {slow:.2f} ms, {megabytes:.1f} MB")
    print(f"Ten times the lore: {large[0] / small[0]:.1f}x time, {large[2] / small[2]:.1f}x memory")
