"""Messages a second and peak memory of `replay --no-model`, on a log and on ten times that log.

python -m benchmarks.replay [CHAT.jsonl]
"""

import itertools
import json
import random
import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from adapters.replay.chat_log import read_chat_log
from benchmarks.logs import measure
from tests.scene import GUILDMATE

SIZES = (30_000, 300_000)


def sample() -> list[tuple[float, str, str]]:
    """The gap before each message, its author and its text."""
    if len(sys.argv) > 1:
        pairs = itertools.pairwise(read_chat_log(Path(sys.argv[1])))
        return [(this.time - last.time, this.author, this.text) for last, this in pairs]
    rng = random.Random(1)
    return [
        (rng.expovariate(1 / 90), f"member{rng.randrange(20)}", f"Remark {n} about nothing much")
        for n in range(5000)
    ]


def write(path: Path, size: int) -> None:
    time = datetime(2020, 1, 1, tzinfo=UTC).timestamp()
    with path.open("w") as file:
        for gap, author, text in itertools.islice(itertools.cycle(sample()), size):
            time += gap
            stamp = datetime.fromtimestamp(time, UTC).isoformat()
            print(json.dumps({"time": stamp, "author": author, "text": text}), file=file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "chat.jsonl")
        for size in SIZES:
            write(log, size)
            seconds, megabytes = measure([*GUILDMATE, "replay", str(log), "--no-model"])
            print(f"{size:>8,} messages: {size / seconds:>6,.0f} a second, {megabytes:.0f} MB")
