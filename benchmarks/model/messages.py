"""Chat to time the model on."""

import json
import time

from models.emoji.palette import examples

NEEDED = 200
SPEAKERS = ("Ana", "Ben", "Cy", "Dee")


def chat_messages(log):
    """No message repeats, so that neither side is helped by a cache."""
    if log is None:
        return [text for _, text in examples()]
    lines = filter(str.strip, log.read_text("utf-8-sig").splitlines())
    texts = list(dict.fromkeys(filter(None, (json.loads(line).get("text") for line in lines))))
    if len(texts) < NEEDED:
        raise ValueError(f"{log} has {len(texts)} different messages; {NEEDED} are needed.")
    return texts


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started
