"""A plain discord.py client on a thread of its own, for testing the stand-in."""

import asyncio
import contextlib
import queue
import threading
from unittest import mock

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from tests.standin.records import TIMEOUT

USUAL_INTENTS = discord.Intents.default() | discord.Intents(message_content=True, presences=True)


class BareClient(discord.AutoShardedClient):
    def __init__(self, intents=USUAL_INTENTS, **options):
        super().__init__(
            intents=intents, guild_ready_timeout=0.05, enable_raw_presences=True, **options
        )
        self.tree = discord.app_commands.CommandTree(self)
        self.heard = queue.SimpleQueue()

    async def before_identify_hook(self, shard_id, *, initial=False):
        """Skips the library's five seconds between IDENTIFYs."""

    def dispatch(self, event, /, *args):
        self.heard.put((event, args))
        super().dispatch(event, *args)

    def next(self, wanted):
        """The last argument of the next such event, passing over others."""
        while True:
            event, args = self.heard.get(timeout=TIMEOUT)
            if event == wanted:
                return args[-1] if args else None

    def do(self, coroutine):
        return self.begin(coroutine).result(TIMEOUT)

    def begin(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.thread_loop)

    def partial(self, message):
        return self.get_partial_messageable(message.channel.id).get_partial_message(message.id)

    @contextlib.contextmanager
    def running(self, standin, token=None):
        self.thread_loop = loop = asyncio.new_event_loop()
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        with (
            mock.patch.object(Route, "BASE", standin.api_url),
            mock.patch.object(DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(standin.gateway_url)),
        ):
            self.finished = self.begin(self.start(token or standin.token))
            try:
                yield self
            finally:
                self.do(self._wind_up())
                loop.call_soon_threadsafe(loop.stop)
                thread.join()
                loop.close()

    async def _wind_up(self):
        await self.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
