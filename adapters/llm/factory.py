"""Chooses where the model runs."""

from actors.inference.port import Model
from adapters.llm.files.cache_folder import cache_folder
from adapters.llm.files.fetch import fetch_model
from adapters.llm.options import ModelOptions
from adapters.llm.process.client import ChildModel
from adapters.llm.process.protocol import Load


def open_model(options: ModelOptions, default_preset: str) -> Model:
    """Downloads the model if need be, but does not start it."""
    if options.model_url:
        from adapters.llm.server.model import ServerModel  # aiohttp is slow to import

        return ServerModel(options, cache_folder())
    return ChildModel(local_load(options, default_preset))


def local_load(options: ModelOptions, default_preset: str) -> Load:
    return Load(
        path=fetch_model(options.model or default_preset),
        cache_folder=cache_folder(),
        threads=options.threads,
        context_tokens=options.context_tokens,
        cache_mb=options.cache_mb,
        gpu_layers=options.gpu_layers,
        calibrate=options.calibrate,
    )
