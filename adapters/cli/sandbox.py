"""`sandbox`: the bot in a terminal and, for someone at the keyboard, in the panel too."""

import asyncio
import sys
from contextlib import AsyncExitStack, nullcontext
from typing import TYPE_CHECKING

from actors.inference.router import Models
from actors.outcomes import GuildKind
from adapters.actor_system import running
from adapters.cli.lifetime import input_lines, until_ended
from adapters.config.host_settings import HostSettings
from adapters.config.loading import Config
from adapters.llm.factory import open_models
from adapters.logs import event_log
from adapters.sandbox.server import Sandbox
from adapters.sandbox.terminal import Terminal
from adapters.subscribers import Subscribers

if TYPE_CHECKING:
    from adapters.panel.server import Panel

_BETTER_REPLIES = "This is a small model. For better replies, add --model medium (1.9 GB)."


def run_sandbox(config: Config) -> None:
    subscribers = Subscribers()
    event_log.configure(subscribers=subscribers)
    with _open_panel(config.host) if sys.stdin.isatty() else nullcontext() as panel:
        asyncio.run(_play(config, panel, open_models(config.host, "small"), subscribers))


def _open_panel(host: HostSettings) -> "Panel":
    # Slow to import, and a piped sandbox needs none of them.
    from adapters.panel.server import Panel
    from adapters.panel.sign_in import panel_token
    from adapters.storage.database import prepare_data_dir

    prepare_data_dir(host.data_dir)
    return Panel(host, panel_token(host))


async def _play(
    config: Config, panel: "Panel | None", models: Models, subscribers: Subscribers
) -> None:
    async with AsyncExitStack() as stack:
        actors = await stack.enter_async_context(running(models, config.host.model_hang_seconds))
        sandbox = Sandbox(actors, subscribers, config.file, GuildKind.SANDBOX)
        terminal, hints = Terminal(actors, subscribers, sandbox), []
        if not (config.host.model or config.host.model_url):
            hints.append(_BETTER_REPLIES)
        if panel:
            await stack.enter_async_context(panel.serving(actors, subscribers, sandbox))
            hints.append(f"Or chat in the panel's playground: {panel.sign_in_link}#/playground")

        async def play() -> None:
            await actors.model_loaded.wait()
            await terminal.play(input_lines(actors), hints, echo=panel is None)

        await until_ended(actors, play())
