"""Chooses where each model runs. It downloads what is missing, but starts nothing."""

from collections.abc import Callable

from actors.inference.port import Model
from actors.inference.router import Models
from adapters.llm.files.fetch import fetch_model
from adapters.llm.files.hub import announce
from adapters.llm.files.reader_files import ADAPTER, HEADS, fetch_lore_model, fetch_reader
from adapters.llm.files.vision_files import check_names, fetch_vision
from adapters.llm.options import SWITCHED_OFF, ModelOptions
from adapters.llm.process.client import ChildModel
from adapters.llm.process.protocol import LoadChatModel, LoadLoreModel, LoadReader, LoadVisionModel
from models.errors import GuildmateError, InputError

Notice = Callable[[str], object]

_WITHOUT_READER = "The chat model reads every message in its place, slowly and less well."


def open_models(options: ModelOptions, default_preset: str, no_reader: Notice = announce) -> Models:
    """`no_reader` is told why, if there is none."""
    vision = open_vision_model(options)
    chat = open_chat_model(options, default_preset)
    reader = open_reader(options, no_reader)
    return Models(chat, reader, not options.model_url, vision, open_lore_model(options))


def open_chat_model(options: ModelOptions, default_preset: str) -> Model:
    if options.model_url:
        from adapters.llm.server.model import ServerModel  # aiohttp is slow to import

        return ServerModel(options)
    return ChildModel(
        LoadChatModel(
            path=fetch_model(options.model or default_preset),
            threads=options.threads,
            context_tokens=options.context_tokens,
            cache_mb=options.cache_mb,
            gpu_layers=options.gpu_layers,
            calibrate=options.calibrate,
        )
    )


def open_vision_model(options: ModelOptions) -> Model | None:
    """Local even beside a model server. Nothing is fetched until it is started."""
    name, projector = options.vision_model.strip(), options.vision_projector
    if name.lower() in SWITCHED_OFF:
        return None
    check_names(name, projector)
    return ChildModel(
        lambda: LoadVisionModel(*fetch_vision(name, projector), options.threads, options.gpu_layers)
    )


def open_lore_model(options: ModelOptions) -> Model | None:
    """Nothing is fetched until it is started."""
    name = options.lore_model.strip()
    if name.lower() in SWITCHED_OFF:
        return None
    return ChildModel(lambda: LoadLoreModel(fetch_lore_model(name)))


def open_reader(options: ModelOptions, no_reader: Notice = announce) -> Model | None:
    """A reader that the operator named has to work. The default one may be out of reach."""
    name = options.reader.strip()
    if name.lower() in SWITCHED_OFF:
        cause = "The reader is switched off."
    else:
        try:
            return ChildModel(LoadReader(fetch_reader(name), ADAPTER, HEADS))
        except GuildmateError as error:
            if isinstance(error, InputError) or name.lower() != "reader":
                raise
            cause = str(error)
    no_reader(f"{cause} {_WITHOUT_READER}")
    return None
