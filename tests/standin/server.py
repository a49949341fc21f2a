"""Puts the parts together and runs them on a loop in a background thread."""

import asyncio
import threading

from aiohttp import web

from tests.standin.account_routes import AccountRoutes
from tests.standin.channel_routes import ChannelRoutes
from tests.standin.commands import Commands
from tests.standin.direct import Inbox
from tests.standin.flood import flood, numbered_text
from tests.standin.guilds import Guild
from tests.standin.interactions import InteractionRoutes
from tests.standin.media import Media
from tests.standin.records import TIMEOUT
from tests.standin.rest import Rest
from tests.standin.world import World

FIRST_GUILD_MS = 240_000_000_000


class StandIn(World):
    def __init__(
        self,
        *,
        privileged=("message_content", "presences"),
        shards=None,
        rate_limits=True,
        compress=True,
        heartbeat_seconds=41.25,
    ):
        super().__init__(
            privileged=privileged,
            shards=shards,
            compress=compress,
            heartbeat_seconds=heartbeat_seconds,
        )
        interactions = InteractionRoutes()
        self.commands = Commands(self, interactions.by_token)
        self.slash = self.commands.slash
        self.context_menu = self.commands.context_menu
        self.autocomplete = self.commands.autocomplete
        parts = (AccountRoutes(self), ChannelRoutes(self), self.commands, interactions)
        routes = {name: route for part in parts for name, route in part.routes.items()}
        self._rest = Rest(self, routes, rate_limits)
        self.faults = self._rest.faults
        self.route_limits = self._rest.limits.per_route
        self._inbox = Inbox(self)
        self.media = Media(self)
        self._own_errors = []

    @property
    def invalid_requests(self):
        return self._rest.limits.invalid_requests

    def add_guild(self, name="Tea room", *, id=None):
        with self.changed:
            guild = Guild(self, id or (FIRST_GUILD_MS + len(self.guilds)) << 22, name)
            self.guilds[guild.id] = guild
            guild.rejoin()
            return guild

    def direct_channel(self, member):
        with self.changed:
            return self._inbox.channel_with(member.user)

    def direct_message(self, member, text, **options):
        return self.direct_channel(member).post(member, text, **options)

    def flood(self, channels, count, text=numbered_text, timeout=TIMEOUT):
        """The guilds' owners post `text(number)` in one channel, or in a list of them in turn."""
        flood(self, channels if isinstance(channels, list) else [channels], count, text, timeout)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="standin", daemon=True)
        self._thread.start()
        self._run(self._start())
        return self

    def __exit__(self, *exception):
        self.faults.clear()
        self.gateway.close(1001)
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._own_errors:
            raise ExceptionGroup("The stand-in failed", self._own_errors)

    def _run(self, coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(TIMEOUT)

    async def _start(self):
        @web.middleware
        async def keep_own_errors(request, handler):
            # Otherwise a fault here would pass for one of Discord's 500s.
            try:
                return await handler(request)
            except (ConnectionError, web.HTTPException):
                raise
            except Exception as error:
                self._own_errors.append(error)
                raise

        app = web.Application(middlewares=[keep_own_errors])
        app.router.add_get("/gateway{slash:/?}", self.gateway.serve)
        self.media.add_to(app.router)
        self._rest.add_to(app.router)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.origin = "{}:{}".format(*self._runner.addresses[0])
