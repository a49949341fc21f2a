"""A model process: commands on standard input, events on standard output."""

import os
import pickle
import queue
import signal
import threading
from typing import Any

from adapters.llm.process.spawning import end_with_parent


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    # Whatever a library prints must not land among the events.
    events = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_read_commands, args=(inbox,), daemon=True).start()

    from actors.inference.port import ModelDied, ModelEvent
    from adapters.llm.process.chat_loop import ChatLoop
    from adapters.llm.process.protocol import LoadChatModel, LoadVisionModel
    from adapters.llm.process.reader_loop import ReaderLoop
    from models.errors import GuildmateError, InputError

    def send(event: ModelEvent) -> None:
        pickle.dump(event, events)
        events.flush()

    try:
        load = inbox.get()
        if isinstance(load, LoadVisionModel):
            from adapters.llm.process.vision_loop import VisionLoop  # only it needs Pillow

            VisionLoop(load, send, inbox).run()
        loop = ChatLoop(load, send) if isinstance(load, LoadChatModel) else ReaderLoop(load, send)
        while True:
            if loop.has_work and inbox.empty():
                loop.work()
            else:
                loop.obey(inbox.get())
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
