"""Chat to time the model on."""

import json
import random
import time

from tests.reading_sets import emoji_sets

NEEDED = 200
SPEAKERS = ("Ana", "Ben", "Cy", "Dee")


def chat_messages(log):
    """No message repeats, so that neither side is helped by a cache."""
    if log is None:
        texts = [case.text for cases in emoji_sets().values() for case in cases]
        return random.Random(0).sample(texts, len(texts))
    lines = filter(str.strip, log.read_text("utf-8-sig").splitlines())
    texts = list(dict.fromkeys(filter(None, (json.loads(line).get("text") for line in lines))))
    if len(texts) < NEEDED:
        raise ValueError(f"{log} has {len(texts)} different messages; {NEEDED} are needed.")
    return texts


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started
