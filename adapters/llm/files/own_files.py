"""Checks a model file that is named while the bot runs, so that the next start can use it."""

from collections.abc import Callable
from pathlib import Path

from adapters.llm.files.fetch import fetch_model, is_download
from adapters.llm.files.reader_files import fetch_lore_model, fetch_reader
from adapters.llm.files.vision_files import fetch_projector
from adapters.llm.options import SWITCHED_OFF, ModelOptions
from models.errors import InputError

_OPENERS: dict[str, Callable[[str], Path]] = {
    "reader": fetch_reader,
    "lore_model": fetch_lore_model,
    "vision_model": lambda name: fetch_model(name, "Give the path of a GGUF on the bot's machine."),
    "vision_projector": fetch_projector,
}
MODEL_FILE_SETTINGS = frozenset(_OPENERS)


def checked_file(key: str, name: str) -> str | None:
    """Downloads nothing. A path is made absolute, as the next start may be in another folder."""
    name = name.strip("\"'")
    built_in = ModelOptions.model_fields[key].default
    if name.lower() in (built_in, *SWITCHED_OFF):
        return name.lower() if built_in else None
    if is_download(name):
        raise InputError(
            f"{key}: give the path of a file on the bot's machine. To download one, run "
            "`guildmate model NAME` there, which prints its path."
        )
    return str(_OPENERS[key](name))
