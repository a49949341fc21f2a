"""`serve`: wires everything together for Discord, and unwinds it in reverse."""

import asyncio
import sys
from contextlib import AsyncExitStack, ExitStack
from functools import partial

import structlog

from actors.inference.router import Models
from actors.outcomes import GuildKind
from actors.ports import Chat, GuildPorts
from adapters.actor_system import ActorSystem, running
from adapters.cli.lifetime import in_background, until_ended
from adapters.config.loading import Config
from adapters.discord.application import token_of
from adapters.discord.connection import Connection
from adapters.feeds.watcher import FeedWatcher
from adapters.llm.factory import open_models
from adapters.logs import event_log
from adapters.logs.outcome_log import PEOPLES_TEXT, OutcomeLog
from adapters.logs.writer import LogWriter
from adapters.panel.server import Panel
from adapters.panel.sign_in import panel_token
from adapters.sandbox.server import Sandbox
from adapters.storage.database import database_url, prepare_data_dir
from adapters.storage.decisions import SqlDecisions
from adapters.storage.shard_claim import Shards
from adapters.storage.store import SqlStore, open_store
from adapters.subscribers import Subscribers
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
        writer = LogWriter(sys.stdout.fileno(), [*host.secret_values(), token])
        stack.callback(writer.close, 0.5)
        subscribers = Subscribers()
        event_log.configure(writer, subscribers, host.log_level)
        stack.enter_context(
            subscribers.subscribed(OutcomeLog(hidden=() if host.log_text else PEOPLES_TEXT))
        )
        try:
            store = stack.enter_context(
                open_store(database_url(host), shards, host.keep_removed_days)
            )
            panel = stack.enter_context(Panel(host, token, config.host_sources))
            models = open_models(host, "medium", _log_no_reader)
            asyncio.run(_serve(config, store, panel, models, subscribers))
        except GuildmateError as error:
            structlog.get_logger().critical("stopped", detail=str(error))
            raise
        structlog.get_logger().info("stopped")


def _log_no_reader(why: str) -> None:
    structlog.get_logger().warning("reader.missing", detail=why)


async def _serve(
    config: Config, store: SqlStore, panel: Panel, models: Models, subscribers: Subscribers
) -> None:
    host = config.host
    async with AsyncExitStack() as stack:
        actors = await stack.enter_async_context(
            running(models, host.model_hang_seconds, patient=True)
        )
        store.on_fatal = lambda error: actors.soon(actors.end, error)
        feeds = FeedWatcher(config.feeds, host.feed_interval_minutes * MINUTE)

        def ports(chat: Chat) -> GuildPorts:
            return GuildPorts(
                GuildKind.DISCORD,
                chat,
                store,
                subscribers.publish,
                config.file,
                feeds.posts.get,
                feed_error=feeds.errors.get,
            )

        connection = Connection(host, actors, store, ports)
        playground = Sandbox(actors, subscribers, config.file, GuildKind.PLAYGROUND)
        decisions = SqlDecisions(store.statements, store.is_removed)
        await stack.enter_async_context(
            panel.serving(actors, subscribers, playground, connection, feeds, decisions)
        )
        await until_ended(
            actors,
            connection.run(),
            in_background("feeds", feeds.run),
            in_background("ready", partial(_announce_ready, actors, connection)),
        )


async def _announce_ready(actors: ActorSystem, connection: Connection) -> None:
    await connection.ready.wait()
    await actors.model_loaded.wait()
    await actors.guilds_started()
    count = len(actors.guilds.summaries(GuildKind.DISCORD))
    structlog.get_logger().info("ready", count=count, url=connection.invite_link)
