"""Options that several commands share. They stay strings, as the settings model checks them."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

Command = Callable[..., None]

_METAVAR_AND_HELP = {  # one without a metavar is a switch
    "model": ("NAME", "A GGUF path, owner/repo:file.gguf, or tiny, small, medium, large."),
    "model_url": ("URL", "A llama-server or OpenAI-compatible server."),
    "reader": ("FILE", "The reader's GGUF, or none. By default it is fetched once."),
    "lore_model": ("FILE", "The GGUF that helps to find lore, or none. Default: all-MiniLM."),
    "vision_model": ("NAME", "The GGUF that describes pictures, or none. Default: SmolVLM."),
    "vision_projector": ("NAME", "The projector (mmproj) GGUF that goes with --vision-model."),
    "threads": ("N", "CPU threads for the model."),
    "config": ("FILE", "The settings file. Default: guildmate.toml."),
    "data_dir": ("FOLDER", "Where state and the panel token are kept."),
    "database_url": ("URL", "PostgreSQL, in place of SQLite."),
    "panel_host": ("ADDRESS", "Where the panel listens. Default: 127.0.0.1."),
    "panel_port": ("PORT", "The panel's port. Default: 3939."),
    "shard_count": ("N", "Shards in all, across processes."),
    "shard_ids": ("IDS", "The shards of this process, such as 0,1 or 0-3."),
    "direct_messages": (None, "Answer direct messages from servers' members. Default: off."),
    "keep_decisions_days": ("DAYS", "How long the panel's decisions are kept. Default: 7."),
    "discord_api": ("URL", "Another base URL for Discord's REST API."),
    "discord_gateway": ("URL", "Another URL for Discord's gateway."),
}

ALL = tuple(_METAVAR_AND_HELP)
FILES = ("config", "data_dir")
DATABASE = (*FILES, "database_url")
MODEL = ("model", "model_url", "reader", "threads")
ON_DEMAND = ("lore_model", "vision_model", "vision_projector")
PANEL = ("panel_host", "panel_port")


def shared(*names: str) -> Callable[[Command], Command]:
    """Adds options to a command, whose first parameter then gets their values by name."""

    def add_to(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> None:
            flags = {name: values.pop(name) for name in names}
            command(flags, **values)

        # Typer reads a command's options from its signature, which any callable may declare.
        _, *own = inspect.signature(command).parameters.values()
        parameters = [*own, *map(_parameter, names)]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return add_to


def _parameter(name: str) -> inspect.Parameter:
    metavar, help_text = _METAVAR_AND_HELP[name]
    option = typer.Option(help=help_text, metavar=metavar, show_default=False)
    annotation = Annotated[str | None, option] if metavar else Annotated[bool | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
