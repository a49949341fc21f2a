"""Options that several commands share. They stay strings, as the settings model checks them."""

from typing import Annotated, Any

import typer


def _option(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, show_default=False)


Config = Annotated[str | None, _option("The settings file. Default: guildmate.toml.", "FILE")]
DataDir = Annotated[str | None, _option("Where state and the panel token are kept.", "FOLDER")]
DatabaseUrl = Annotated[str | None, _option("PostgreSQL, in place of SQLite.", "URL")]
Model = Annotated[
    str | None, _option("A GGUF path, owner/repo:file.gguf, or tiny, small, medium, large.", "NAME")
]
ModelUrl = Annotated[str | None, _option("A llama-server or OpenAI-compatible server.", "URL")]
Threads = Annotated[str | None, _option("CPU threads for the model.", "N")]
DiscordApi = Annotated[str | None, _option("Another base URL for Discord's REST API.", "URL")]
DiscordGateway = Annotated[str | None, _option("Another URL for Discord's gateway.", "URL")]
PanelHost = Annotated[
    str | None, _option("Where the panel listens. Default: 127.0.0.1.", "ADDRESS")
]
PanelPort = Annotated[str | None, _option("The panel's port. Default: 3939.", "PORT")]
ShardCount = Annotated[str | None, _option("Shards in all, across processes.", "N")]
ShardIds = Annotated[str | None, _option("The shards of this process, such as 0,1 or 0-3.", "IDS")]
