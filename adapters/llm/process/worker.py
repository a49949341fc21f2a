"""The model process: commands on standard input, events on standard output."""

import ctypes
import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        # PR_SET_PDEATHSIG ends it with its parent even while it is stopped or stuck.
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)
    # Whatever a library prints must not land among the events.
    events = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_read_commands, args=(inbox,), daemon=True).start()

    from actors.inference.port import ModelDied, ModelEvent
    from adapters.llm.process.chat_loop import Engine
    from models.errors import GuildmateError, InputError

    def send(event: ModelEvent) -> None:
        pickle.dump(event, events)
        events.flush()

    try:
        Engine(inbox.get(), send).run(inbox)
    except GuildmateError as error:
        send(ModelDied(str(error), bad_input=isinstance(error, InputError)))


def _read_commands(inbox: queue.SimpleQueue[Any]) -> None:
    """Native calls release the GIL, so this sees the parent go however busy the model is."""
    try:
        with os.fdopen(os.dup(0), "rb") as commands:
            while True:
                inbox.put(pickle.load(commands))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
