"""`pick`: one message a line in, one emoji a line out, through the inference actors."""

import asyncio
import math
import random
import sys
from collections import deque
from dataclasses import replace
from functools import partial

from actors.inference.jobs import Priority, Terms
from actors.inference.router import Models
from adapters.actor_system import ActorSystem, running
from adapters.cli.lifetime import input_lines, until_ended
from adapters.config.loading import Config
from adapters.llm.factory import open_models
from adapters.logs import event_log
from models.chat.conversation import RECENT_EMOJI
from models.emoji.policy import against_content, settle_on
from models.emoji.ranking import rank
from models.emoji.shortcodes import with_named_emoji
from models.errors import GuildmateError
from models.reading.reading import Reading
from models.why_not import WhyNot
from models.work import ReadRequest

_UNDER_WAY = 64

Pending = asyncio.Queue[Reading | WhyNot] | None  # None for a line without text


def run_pick(config: Config) -> None:
    event_log.configure()
    asyncio.run(_pick_all(config, replace(open_models(config.host, "small"), vision=None)))


async def _pick_all(config: Config, models: Models) -> None:
    settings = config.file.resolve(0, {})
    banned = with_named_emoji(settings.banned_emoji)
    pending: asyncio.Queue[Pending | type[EOFError]] = asyncio.Queue(_UNDER_WAY)
    async with running(models, config.host.model_hang_seconds) as actors:

        async def read() -> None:
            await actors.model_loaded.wait()
            owner = 0  # a new one for each line, so that they share a batch as guilds would
            async for line in input_lines(actors):
                owner += 1
                await pending.put(_submit(actors, owner, line.strip()))
            await pending.put(EOFError)
            await asyncio.Event().wait()  # finishing would end the program

        async def write() -> None:
            recent: deque[str] = deque(maxlen=RECENT_EMOJI)
            rng, line = random.Random(0), 0
            while not isinstance(box := await pending.get(), type):
                line += 1
                outcome = await box.get() if box else None
                if isinstance(outcome, WhyNot):
                    raise GuildmateError(f"Line {line} got no emoji. {outcome.detail}")
                choice = isinstance(outcome, Reading) and (
                    against_content(outcome)
                    or settle_on(rank(outcome, banned), settings, recent, rng)
                )
                emoji = choice if isinstance(choice, str) else ""
                recent.append(emoji)
                sys.stdout.buffer.write(f"{emoji}\n".encode())
                sys.stdout.buffer.flush()

        await until_ended(actors, read(), write())


def _submit(actors: ActorSystem, owner: int, text: str) -> Pending:
    if not text:
        return None
    box: asyncio.Queue[Reading | WhyNot] = asyncio.Queue()
    terms = Terms(owner, Priority.COMMAND, actors.clock.now(), math.inf)
    actors.models.read(ReadRequest(text), terms, partial(actors.soon, box.put_nowait))
    return box
