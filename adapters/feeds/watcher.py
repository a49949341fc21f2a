"""Polls the operator's feeds, once for all guilds."""

import asyncio
from collections.abc import Mapping

import aiohttp
import structlog

from adapters.feeds.reader import FeedReader
from models.errors import GuildmateError
from models.speaking.posts import Post

_AT_ONCE = 4


class FeedWatcher:
    def __init__(self, urls: Mapping[str, str], interval_seconds: float) -> None:
        self.urls = urls
        self.posts: dict[str, tuple[Post, ...]] = {}  # from the last good read
        self.errors: dict[str, str] = {}  # of the feeds whose last read failed
        self._readers = {name: FeedReader(url) for name, url in urls.items()}
        self._interval = interval_seconds
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def run(self) -> None:
        while True:
            await self.read_all()
            await asyncio.sleep(self._interval)

    async def read_all(self) -> None:
        async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as session:
            await asyncio.gather(*(self._read(name, session) for name in self._readers))

    async def _read(self, name: str, session: aiohttp.ClientSession) -> None:
        try:
            async with self._turns:
                posts = await self._readers[name].fetch(session)
        except Exception as error:  # whatever one feed does, the others are still read
            self.errors[name] = detail = _describe(error)
            structlog.get_logger().warning("feed.failed", feed=name, detail=detail)
            return
        self.errors.pop(name, None)
        if posts is not None:
            self.posts[name] = posts
            structlog.get_logger().info("feed.read", feed=name, count=len(posts))


def _describe(error: Exception) -> str:
    if isinstance(error, GuildmateError):
        return str(error)
    # Only its kind, because a library's message can quote the address with its secret.
    return f"The feed could not be read ({type(error).__name__}). Check its address."
