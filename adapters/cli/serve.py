"""`serve`: wires everything together for Discord, and unwinds it in reverse."""

import asyncio
import gc
import sys
from contextlib import AsyncExitStack, ExitStack
from functools import partial

import structlog

from actors.inference.router import Models
from actors.ports import Chat, Venue
from actors.supervisor import Barrier
from adapters.actor_system import Core, running
from adapters.cli.lifetime import until_ended
from adapters.config.loading import Config
from adapters.discord.application import token_of
from adapters.discord.connection import Connection
from adapters.feeds.watcher import FeedWatcher
from adapters.llm.factory import open_models
from adapters.logs import event_log
from adapters.logs.writer import LogWriter
from adapters.panel.server import Panel
from adapters.panel.sign_in import panel_token
from adapters.sandbox.server import GUILD_ID as SANDBOX_ID
from adapters.sandbox.server import Sandbox
from adapters.storage.database import database_url, prepare_data_dir
from adapters.storage.shard_claim import Shards
from adapters.storage.store import SqlStore, open_store
from models.errors import GuildmateError
from models.moment import MINUTE


def run_serve(config: Config) -> None:
    host = config.host
    token_of(host)
    prepare_data_dir(host.data_dir)
    token = panel_token(host)
    shards = (
        Shards(host.shard_count, host.shard_ids)
        if host.shard_count and host.shard_ids
        else Shards()
    )
    with ExitStack() as stack:
        writer = LogWriter(sys.stdout.fileno(), host.log_level, [*host.secret_values(), token])
        stack.callback(writer.close, 0.5)
        stack.enter_context(event_log.listening(_without_playground(writer)))
        event_log.configure()
        try:
            store = stack.enter_context(
                open_store(database_url(host), shards, host.keep_removed_days)
            )
            panel = stack.enter_context(Panel(host, token))
            asyncio.run(_serve(config, store, panel, open_models(host, "medium", _log_no_reader)))
        except GuildmateError as error:
            structlog.get_logger().critical("stopped", detail=str(error))
            raise
        structlog.get_logger().info("stopped")


def _log_no_reader(why: str) -> None:
    structlog.get_logger().warning("reader.missing", detail=why)


def _without_playground(writer: LogWriter) -> event_log.Listener:
    """What is tried in the playground is not Discord's traffic, though its faults are ours."""
    playground_id = str(SANDBOX_ID)

    def write(event: event_log.Event) -> None:
        if event.get("guild_id") != playground_id or event["level"] != "info":
            writer(event)

    return write


async def _serve(config: Config, store: SqlStore, panel: Panel, models: Models) -> None:
    host = config.host
    async with AsyncExitStack() as stack:
        core = await stack.enter_async_context(
            running(models, host.model_hang_seconds, patient=True)
        )
        store.on_fatal = lambda error: core.soon(core.end, error)
        feeds = FeedWatcher(config.feeds, host.feed_interval_minutes * MINUTE)

        def venue(chat: Chat) -> Venue:
            return Venue(chat, store, config.file, feeds.posts.get, host.log_text)

        connection = Connection(host, core, store, venue)
        await stack.enter_async_context(
            panel.serving(core, partial(Sandbox, core, config.file), connection, feeds)
        )
        await until_ended(core, connection.run(), feeds.run(), _announce_ready(core, connection))


async def _announce_ready(core: Core, connection: Connection) -> None:
    await connection.ready.wait()
    await core.model_loaded.wait()

    def announce() -> None:
        guilds = sum(child.venue is connection.venue for child in core.supervisor.children.values())
        gc.freeze()  # or each full collection would stop every thread to walk all the guilds
        structlog.get_logger().info("ready", count=guilds, url=connection.invite_link)

    core.supervisor.tell(Barrier(announce))
    await asyncio.Event().wait()  # finishing would end the program
