"""Loaded into a bot process through PYTHONPATH, to break it from the inside.

While a file of one of these names is in the last folder on PYTHONPATH, that fault is in force:
  guild-ID, inference, supervisor   that actor crashes on every message; with "once" inside, once
  worker                            the model process exits as it starts
  clock                             the wall clock is off by the seconds inside
"""

import os
import sys
import time
from pathlib import Path

FOLDER = Path(os.environ["PYTHONPATH"].split(os.pathsep)[-1])


def _fault(name):
    try:
        text = (FOLDER / name).read_text()
    except FileNotFoundError:
        return None
    if text == "once":
        (FOLDER / name).unlink()
    return text


def _sabotage_actors():
    sys.path.insert(0, str(Path(sys.orig_argv[1]).parent))
    from actors.guild.actor import GuildActor
    from actors.inference.actor import InferenceActor
    from actors.supervisor import Supervisor

    def crashing(actor_class, name_of):
        handle = actor_class.handle

        def maybe_crash(self, message):
            if _fault(name_of(self)) is not None:
                raise RuntimeError("sabotage")
            handle(self, message)

        actor_class.handle = maybe_crash

    crashing(GuildActor, lambda actor: f"guild-{actor.guild_id}")
    crashing(InferenceActor, lambda actor: "inference")
    crashing(Supervisor, lambda actor: "supervisor")


if "adapters.llm.process.worker" in sys.orig_argv:
    if _fault("worker") is not None:
        os._exit(3)
else:
    _sabotage_actors()
    _real_time = time.time
    time.time = lambda: _real_time() + float(_fault("clock") or 0)
