"""`sandbox`: the bot in a terminal and, for someone at the keyboard, in the panel too."""

import asyncio
import sys
from contextlib import AbstractContextManager, AsyncExitStack, ExitStack
from typing import TYPE_CHECKING

from actors.inference.router import Models
from actors.outcomes import GuildKind
from actors.ports import Store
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

_FOLDER = "sandbox"  # in the data folder
_BETTER_REPLIES = "This is a small model. For better replies, add --model medium (1.9 GB)."


def run_sandbox(config: Config) -> None:
    subscribers = Subscribers()
    event_log.configure(subscribers=subscribers)
    with ExitStack() as stack:
        # A piped sandbox has no panel and stores nothing, which spares it some slow imports.
        at_keyboard = sys.stdin.isatty()
        store = stack.enter_context(_open_store(config.host)) if at_keyboard else None
        panel = stack.enter_context(_open_panel(config)) if at_keyboard else None
        asyncio.run(_play(config, store, panel, open_models(config.host, "small"), subscribers))


def _open_store(host: HostSettings) -> AbstractContextManager[Store]:
    """Apart from the real bot's, so that both can run and neither changes the other."""
    from adapters.storage.database import prepare_data_dir, sqlite_url
    from adapters.storage.shard_claim import Shards
    from adapters.storage.store import open_store

    prepare_data_dir(host.data_dir)
    prepare_data_dir(host.data_dir / _FOLDER)
    return open_store(sqlite_url(host.data_dir / _FOLDER), Shards(), host.keep_removed_days)


def _open_panel(config: Config) -> "Panel":
    from adapters.panel.server import Panel
    from adapters.panel.sign_in import PortError, panel_token

    host, token = config.host, panel_token(config.host)
    try:
        return Panel(host, token, config.host_sources)
    except PortError:  # the real bot may have it, and the link that is printed names the port
        return Panel(host.model_copy(update={"panel_port": 0}), token, config.host_sources)


async def _play(
    config: Config,
    store: Store | None,
    panel: "Panel | None",
    models: Models,
    subscribers: Subscribers,
) -> None:
    async with AsyncExitStack() as stack:
        actors = await stack.enter_async_context(running(models, config.host.model_hang_seconds))
        sandbox = Sandbox(actors, subscribers, config.file, GuildKind.SANDBOX, store)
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
