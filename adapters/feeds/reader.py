"""Fetches one feed, again and again, within limits of time and size."""

import asyncio
from http import HTTPStatus

import aiohttp

from adapters.feeds.parse import MAX_FEED_BYTES, parse_feed, public_address
from models.errors import GuildmateError, InputError
from models.speaking.posts import Post

TIMEOUT_SECONDS = 20
MAX_REDIRECTS = 5

_HEADERS = {
    "User-Agent": "Guildmate (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.1",
}
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
# In our own words, because aiohttp's messages quote the whole URL. The first match counts.
_CAUSES: dict[type[Exception], str] = {
    TimeoutError: "did not answer in time",
    aiohttp.TooManyRedirects: f"redirects more than {MAX_REDIRECTS} times",
    aiohttp.ClientSSLError: "failed the TLS check",
    aiohttp.ClientConnectorDNSError: "has a host name that was not found",
    aiohttp.ClientConnectorError: "could not be reached",
    aiohttp.ClientError: "sent a broken answer",
    ValueError: "has an address or a header that can't be used",
}


class FeedReader:
    def __init__(self, url: str) -> None:
        self._url = url.strip()
        self._conditions: dict[str, str] = {}

    async def fetch(self, session: aiohttp.ClientSession) -> tuple[Post, ...] | None:
        """The feed's posts, or None if it has not changed since the last good fetch."""
        if not public_address(self._url):
            raise InputError("A feed's address is not a web address. Start it with https://.")
        try:
            async with session.get(
                self._url,
                headers=_HEADERS | self._conditions,
                timeout=aiohttp.ClientTimeout(total=TIMEOUT_SECONDS),
                max_redirects=MAX_REDIRECTS + 1,  # aiohttp gives up on reaching this count
                raise_for_status=False,
            ) as response:
                if response.status == HTTPStatus.NOT_MODIFIED:
                    return None
                if response.status != HTTPStatus.OK:
                    raise self._failure(f"answered HTTP {response.status}")
                data = await _read_up_to_limit(response)
        except tuple(_CAUSES) as error:
            cause = next(text for kind, text in _CAUSES.items() if isinstance(error, kind))
            raise self._failure(cause) from None
        posts = await asyncio.to_thread(parse_feed, data, self._url, response.charset)
        # Only now, or a broken feed would from here on pass for an unchanged one.
        self._conditions = {
            condition: response.headers[name]
            for name, condition in _CONDITIONS.items()
            if name in response.headers
        }
        return posts

    def _failure(self, cause: str) -> GuildmateError:
        return GuildmateError(
            f"The feed {public_address(self._url)} {cause}. Check its address, or try again later."
        )


async def _read_up_to_limit(response: aiohttp.ClientResponse) -> bytes:
    """Counts decompressed bytes, and stops just past the limit for the parser to refuse."""
    data = bytearray()
    async for chunk in response.content.iter_chunked(64 * 1024):
        data += chunk
        if len(data) > MAX_FEED_BYTES:
            break
    return bytes(data)
