"""Puts the panel's routes on one aiohttp application, and serves it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

import structlog
from aiohttp import web
from aiohttp.typedefs import Handler

from adapters.actor_system import ActorSystem
from adapters.config.host_settings import HostSettings
from adapters.config.loading import HostSources
from adapters.feeds.watcher import FeedWatcher
from adapters.panel.access import Access, add_headers
from adapters.panel.action_routes import ActionRoutes
from adapters.panel.bot import Bot, Gateway
from adapters.panel.decision_routes import DecisionRoutes
from adapters.panel.guild_routes import GuildRoutes
from adapters.panel.health import HealthRoutes
from adapters.panel.host_routes import HostRoutes
from adapters.panel.lore_routes import LoreRoutes
from adapters.panel.metrics import Metrics
from adapters.panel.playground import Playground
from adapters.panel.rounds import Rounds
from adapters.panel.settings_routes import SettingsRoutes
from adapters.panel.sign_in import listen, panel_url, sign_in_link
from adapters.panel.stats_routes import StatsRoutes
from adapters.panel.stream import Stream
from adapters.panel.wire import errors_as_json
from adapters.sandbox.server import Sandbox
from adapters.storage.decisions import SqlDecisions
from adapters.subscribers import Subscribers

STATIC = Path(__file__).with_name("static")
_STATIC_FILES = {path.relative_to(STATIC).as_posix() for path in STATIC.rglob("*.*")}
_CLOSING_SECONDS = 0.2


class Panel:
    """Takes its port at once, and answers while `serving`."""

    def __init__(self, host: HostSettings, token: str, sources: HostSources) -> None:
        self._host, self._sources, self._access = host, sources, Access(host, token)
        self._socket = listen(host)
        self.url = panel_url(host, self._socket.getsockname()[1])
        self.sign_in_link = sign_in_link(self.url, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self._socket.close()

    @asynccontextmanager
    async def serving(
        self,
        actors: ActorSystem,
        subscribers: Subscribers,
        sandbox: Sandbox,
        gateway: Gateway | None = None,
        feeds: FeedWatcher | None = None,
        stored_decisions: SqlDecisions | None = None,
    ) -> AsyncIterator[web.Application]:
        bot = Bot(actors, gateway)
        rounds, stream, metrics = Rounds(bot), Stream(bot), Metrics(bot)
        playground = Playground(bot, sandbox)
        decisions = DecisionRoutes(bot, stored_decisions, self._host.keep_decisions_days)
        app = web.Application(middlewares=[errors_as_json, self._access.guard, _known_files])
        app.on_response_prepare.append(add_headers)
        app.cleanup_ctx.append(decisions.running)
        app.add_routes(
            [
                web.get("/", _index),
                web.static("/static", STATIC),
                web.delete("/api/session", self._access.sign_out),
                *HealthRoutes(bot).table,
                *HostRoutes(self._host, self._sources).table,
                *GuildRoutes(bot).table,
                *SettingsRoutes(bot, feeds).table,
                *LoreRoutes(bot).table,
                *ActionRoutes(bot, rounds).table,
                *StatsRoutes(bot).table,
                *decisions.table,
                *stream.table,
                *metrics.table,
                *playground.table,
            ]
        )
        # No access log: the sign-in link has the token in it.
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=_CLOSING_SECONDS)
        await runner.setup()
        with subscribers.subscribed(metrics.hear, stream.hear, playground.hear, decisions.hear):
            try:
                await web.SockSite(runner, self._socket).start()
                hint = "`guildmate panel` prints the sign-in link."
                structlog.get_logger().info("panel.listening", url=str(self.url), detail=hint)
                yield app
            finally:
                rounds.cancel_all()
                stream.close()
                await runner.cleanup()


@web.middleware
async def _known_files(request: web.Request, handler: Handler) -> web.StreamResponse:
    """aiohttp hands any name to the file system, which raises on one that is too long."""
    name = request.match_info.get("filename")
    if name is not None and name not in _STATIC_FILES:
        raise web.HTTPNotFound
    return await handler(request)


async def _index(_request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")
