"""Loads the models, and times one pick and one reply through the inference actor."""

import asyncio
import io
import queue
import time
from collections.abc import Callable, Mapping
from functools import partial

from PIL import Image

from actors.callbacks import Cancel, Done, Result
from actors.guild.reactions import SECONDS_TO_REACT
from actors.guild.reply_queue import SECONDS_TO_REPLY
from actors.inference.actor import LOADING_SECONDS
from actors.inference.jobs import Priority, Terms
from actors.inference.port import JobDone, JobFailed, Model, ModelDied, ModelEvent, ModelReady
from actors.inference.router import Models
from adapters.actor_system import ActorSystem, running
from adapters.config.loading import Config
from adapters.doctor.report import Report
from models.emoji.ranking import rank
from models.errors import GuildmateError
from models.reading.reading import Reading
from models.replies.cleaning import clean_reply
from models.settings.guild_settings import Values
from models.why_not import WhyNot
from models.work import Completion, IdlePicture, Line, ReadRequest, ReplyRequest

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


async def check_model(
    report: Report, config: Config, changed: Mapping[int, Values], models: Models
) -> None:
    began = time.monotonic()
    async with running(models, config.host.model_hang_seconds) as actors:
        actors.ended.add_done_callback(lambda _: actors.model_loaded.set())
        await actors.model_loaded.wait()
        if actors.ended.done():
            await actors.ended  # which raises why the model did not start
        name = actors.model_state.name if isinstance(actors.model_state, ModelReady) else "It"
        report.ok("model", f"{name} loaded in {time.monotonic() - began:.1f} s.")
        if isinstance(reader := actors.model_states.get("reader"), ModelReady):
            report.ok("reader", f"{reader.name} loaded.")
        else:
            report.warn("reader", _NO_READER)
        with report.checking("pick"):
            await _check_pick(report, actors)
        with report.checking("reply"):
            await _check_reply(report, actors, config)
    if models.vision and _is_set_up_for_pictures(config, changed):
        with report.checking("pictures"):
            await asyncio.to_thread(_check_vision, report, models.vision)


def _is_set_up_for_pictures(config: Config, changed: Mapping[int, Values]) -> bool:
    """Otherwise the check would download a model that nobody has asked for."""
    settings = (config.file.resolve(guild_id, {}) for guild_id in (0, *config.file.guilds))
    return (
        config.host.vision_projector is not None
        or any(each.pictures for each in settings)
        or any(each.get("pictures") for each in changed.values())
    )


def _check_vision(report: Report, model: Model) -> None:
    events: queue.SimpleQueue[ModelEvent] = queue.SimpleQueue()
    file, name, began = io.BytesIO(), "", 0.0
    Image.new("RGB", (512, 512), "red").save(file, "PNG")
    model.start(events.put)
    try:
        while True:
            match events.get(timeout=LOADING_SECONDS):
                case ModelReady(name):
                    began = time.monotonic()
                    model.submit(0, IdlePicture(file.getvalue()))
                case ModelDied(reason) | JobFailed(_, reason):
                    raise GuildmateError(reason)
                case JobDone():
                    took = time.monotonic() - began
                    report.ok("pictures", f"{name} described a picture in {took:.1f} s.")
                    return
    except queue.Empty:
        raise GuildmateError(
            "The vision model has hung. Try another with --vision-model."
        ) from None
    finally:
        model.stop()


async def _check_pick(report: Report, actors: ActorSystem) -> None:
    reading: Reading
    reading, seconds = await _timed(
        actors, partial(actors.models.read, ReadRequest(_NEWS)), SECONDS_TO_REACT
    )
    ranking = rank(reading)
    if not ranking.candidates:
        raise GuildmateError(f"The model's answer was not an emoji. {_OTHER_MODEL}")
    text = f"{ranking.candidates[0].emoji} for “{_NEWS}” in {seconds * 1000:,.0f} ms."
    _tell(report, "pick", text, slow=seconds > SLOW_PICK_SECONDS)


async def _check_reply(report: Report, actors: ActorSystem, config: Config) -> None:
    persona = config.file.resolve(0, {}).persona
    history = (Line(1, _ASKER, f"Hi {persona.name}, how is your day going?"),)
    request = ReplyRequest("doctor", persona, "", history)
    written: Completion
    written, seconds = await _timed(actors, partial(actors.models.write, request), SECONDS_TO_REPLY)
    text = clean_reply(written, persona.name, [_ASKER])
    if not text:
        raise GuildmateError(f"The model wrote nothing usable. {_OTHER_MODEL}")
    _tell(report, "reply", f"“{text}” in {seconds:.1f} s.", slow=seconds > SLOW_REPLY_SECONDS)


def _tell(report: Report, topic: str, text: str, slow: bool) -> None:
    if slow:
        report.warn(topic, f"{text} {_TOO_SLOW}")
    else:
        report.ok(topic, text)


async def _timed(
    actors: ActorSystem, ask: Callable[[Terms, Done[Result]], Cancel], seconds: float
) -> tuple[Result, float]:
    box: asyncio.Queue[Result | WhyNot] = asyncio.Queue()
    began, done = actors.clock.now(), partial(actors.soon, box.put_nowait)
    ask(Terms(0, Priority.COMMAND, began, began + seconds), done)
    outcome = await box.get()
    if isinstance(outcome, WhyNot):
        # There is no log to look in here, so a death is told in its own words.
        cause = getattr(actors.model_state, "reason", outcome.detail)
        raise GuildmateError(f"{cause} {_OTHER_MODEL}")
    return outcome, actors.clock.now() - began
