"""`sandbox`: the bot in a terminal and, for someone at the keyboard, in the panel too."""

import asyncio
import sys
from contextlib import AsyncExitStack, nullcontext
from typing import TYPE_CHECKING

from actors.inference.router import Models
from adapters.actor_system import running
from adapters.cli.lifetime import input_lines, until_ended
from adapters.config.host_settings import HostSettings
from adapters.config.loading import Config
from adapters.llm.factory import open_models
from adapters.logs import event_log
from adapters.sandbox.server import Sandbox
from adapters.sandbox.terminal import Terminal

if TYPE_CHECKING:
    from adapters.panel.server import Panel

_BETTER_REPLIES = "This is a small model. For better replies, add --model medium (1.9 GB)."


def run_sandbox(config: Config) -> None:
    event_log.configure()
    with _open_panel(config.host) if sys.stdin.isatty() else nullcontext() as panel:
        asyncio.run(_play(config, panel, open_models(config.host, "small")))


def _open_panel(host: HostSettings) -> "Panel":
    # Slow to import, and a piped sandbox needs none of them.
    from adapters.panel.server import Panel
    from adapters.panel.sign_in import panel_token
    from adapters.storage.database import prepare_data_dir

    prepare_data_dir(host.data_dir)
    return Panel(host, panel_token(host))


async def _play(config: Config, panel: "Panel | None", models: Models) -> None:
    async with AsyncExitStack() as stack:
        core = await stack.enter_async_context(running(models, config.host.model_hang_seconds))
        sandbox = Sandbox(core, config.file)
        terminal, hints = Terminal(core, sandbox), []
        if not (config.host.model or config.host.model_url):
            hints.append(_BETTER_REPLIES)
        if panel:
            await stack.enter_async_context(panel.serving(core, lambda: sandbox))
            hints.append(f"Or chat in the panel's playground: {panel.sign_in_link}#/playground")

        async def play() -> None:
            await core.model_loaded.wait()
            await terminal.play(input_lines(core), hints, echo=panel is None)

        await until_ended(core, play())
