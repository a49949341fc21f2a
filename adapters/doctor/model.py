"""Loads the models, and times one pick and one reply through the inference actor."""

import asyncio
import time
from functools import partial

from actors.guild.reactions import SECONDS_TO_REACT
from actors.guild.replies import SECONDS_TO_REPLY
from actors.inference.jobs import Job, Priority
from actors.inference.port import ModelReady
from actors.inference.router import Models
from adapters.actor_system import Core, running
from adapters.config.loading import Config
from adapters.doctor.report import Report
from models.chat.messages import Failure
from models.emoji.ranking import rank
from models.errors import GuildmateError
from models.guild.moods import WAKING
from models.reading.reading import Reading
from models.replies.cleaning import clean_reply
from models.work import Completion, Line, ReadRequest, ReplyRequest, Request, Result

SLOW_PICK_SECONDS = 5
SLOW_REPLY_SECONDS = 30
_NEWS = "I finally passed my driving test!"
_ASKER = "otter"
_OTHER_MODEL = "Try another model with --model."
_NO_READER = (
    "There is none, so the chat model reads every message, slowly and less well. "
    "Run `guildmate model reader` where there is a network, and give that file to --reader."
)
_TOO_SLOW = "That is slow: choose a smaller --model, or leave more cores free."


async def check_model(report: Report, config: Config, models: Models) -> None:
    began = time.monotonic()
    async with running(models, config.host.model_hang_seconds) as core:
        core.ended.add_done_callback(lambda _: core.model_loaded.set())
        await core.model_loaded.wait()
        if core.ended.done():
            await core.ended  # which raises why the model did not start
        name = core.model_state.name if isinstance(core.model_state, ModelReady) else "It"
        report.ok("model", f"{name} loaded in {time.monotonic() - began:.1f} s.")
        if isinstance(reader := core.model_states.get("reader"), ModelReady):
            report.ok("reader", f"{reader.name} loaded.")
        else:
            report.warn("reader", _NO_READER)
        with report.checking("pick"):
            await _check_pick(report, core)
        with report.checking("reply"):
            await _check_reply(report, core, config)


async def _check_pick(report: Report, core: Core) -> None:
    reading, seconds = await _timed(core, ReadRequest(_NEWS), SECONDS_TO_REACT)
    ranking = rank(reading) if isinstance(reading, Reading) else None
    if not (ranking and ranking.candidates):
        raise GuildmateError(f"The model's answer was not an emoji. {_OTHER_MODEL}")
    text = f"{ranking.candidates[0].emoji} for “{_NEWS}” in {seconds * 1000:,.0f} ms."
    _tell(report, "pick", text, slow=seconds > SLOW_PICK_SECONDS)


async def _check_reply(report: Report, core: Core, config: Config) -> None:
    persona = config.file.resolve(0, {}).persona
    history = (Line(1, _ASKER, f"Hi {persona.name}, how is your day going?"),)
    request = ReplyRequest("doctor", persona, WAKING[0].prompt_line, history)
    written, seconds = await _timed(core, request, SECONDS_TO_REPLY)
    text = isinstance(written, Completion) and clean_reply(written, persona.name, [_ASKER])
    if not text:
        raise GuildmateError(f"The model wrote nothing usable. {_OTHER_MODEL}")
    _tell(report, "reply", f"“{text}” in {seconds:.1f} s.", slow=seconds > SLOW_REPLY_SECONDS)


def _tell(report: Report, topic: str, text: str, slow: bool) -> None:
    if slow:
        report.warn(topic, f"{text} {_TOO_SLOW}")
    else:
        report.ok(topic, text)


async def _timed(core: Core, request: Request, seconds: float) -> tuple[Result, float]:
    box: asyncio.Queue[Result | Failure] = asyncio.Queue()
    began, done = core.clock.now(), partial(core.soon, box.put_nowait)
    core.supervisor.models.order(Job(0, request, Priority.COMMAND, began + seconds, done))
    outcome = await box.get()
    if isinstance(outcome, Failure):
        # There is no log to look in here, so a death is told in its own words.
        cause = getattr(core.model_state, "reason", outcome.detail)
        raise GuildmateError(f"{cause} {_OTHER_MODEL}")
    return outcome, core.clock.now() - began
