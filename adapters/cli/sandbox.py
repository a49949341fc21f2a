"""`sandbox`: the bot in a terminal."""

import asyncio
import sys
from contextlib import AsyncExitStack

from actors.model_port import Model
from adapters import event_log
from adapters.cli.lifetime import input_lines, until_ended
from adapters.config import Config
from adapters.core import running
from adapters.llm.factory import open_model
from adapters.sandbox.server import Sandbox
from adapters.sandbox.terminal import Terminal


def run_sandbox(config: Config) -> None:
    event_log.configure()
    asyncio.run(_play(config, open_model(config.host, "small")))


async def _play(config: Config, model: Model) -> None:
    interactive = sys.stdin.isatty()
    async with AsyncExitStack() as stack:
        core = await stack.enter_async_context(running(model, config.host.model_hang_seconds))
        sandbox = Sandbox(core, config.file)
        terminal, hint = Terminal(core, sandbox), ""

        async def play() -> None:
            await core.model_loaded.wait()
            await terminal.play(input_lines(core), hint, echo=not interactive)

        await until_ended(core, play())
