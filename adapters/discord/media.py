"""Finds a message's pictures, and downloads them from Discord's own media hosts."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from http import HTTPStatus

import aiohttp
import discord
from yarl import URL

from models.pictures.picture import MAX_BYTES, PICTURE_GONE, TOO_MANY_BYTES, Picture
from models.why_not import Failure, WhyNot

SECONDS_TO_DOWNLOAD = 20
MAX_REDIRECTS = 3
_MAX_DOWNLOADS_AT_ONCE = 8

_MEDIA_HOST = re.compile(r"cdn\.discordapp\.com|(?:media|images-ext-\d+)\.discordapp\.net")
_EXPIRED = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_ELSEWHERE = Failure("picture_elsewhere", "The picture is not on one of Discord's media hosts.")
_TOO_SLOW = Failure(
    "picture_unreachable", f"The picture did not arrive within {SECONDS_TO_DOWNLOAD} seconds."
)


def pictures_of(message: discord.Message) -> tuple[Picture, ...]:
    """Without those that are marked as spoilers."""
    forwarded = (each for part in message.message_snapshots for each in _pictures(part))
    return (*_pictures(message), *forwarded)


def _pictures(message: discord.Message | discord.MessageSnapshot) -> Iterator[Picture]:
    for attachment in message.attachments:
        is_spoiler = attachment.is_spoiler() or attachment.flags.spoiler
        if (attachment.content_type or "").startswith("image/") and not is_spoiler:
            yield Picture(str(attachment.id), attachment.url)
    if message.flags.suppress_embeds or has_spoilered_link(message.content):
        return
    for embed in message.embeds:
        # An embed's own address is on any host that its author chose. The proxy's is Discord's.
        url = embed.thumbnail.proxy_url or embed.image.proxy_url
        if embed.type in ("image", "gifv") and url:
            yield Picture((embed.url or url).partition("?")[0], url)


def has_spoilered_link(content: str) -> bool:
    """Discord blurs the preview of a link that is inside spoiler marks."""
    return any(re.search("https?://", each, re.I) for each in content.split("||")[1:-1:2])


class Media:
    def __init__(self, seconds: float = SECONDS_TO_DOWNLOAD) -> None:
        self._seconds = seconds
        self._turns = asyncio.Semaphore(_MAX_DOWNLOADS_AT_ONCE)

    async def fetch(
        self, picture: Picture, fetch_message: Callable[[], Awaitable[discord.Message | WhyNot]]
    ) -> bytes | WhyNot:
        """Links expire, and the message comes with new ones when it is fetched again."""
        data = await self.download(picture.url)
        if data is not PICTURE_GONE or isinstance(message := await fetch_message(), WhyNot):
            return data
        renewed = next((each for each in pictures_of(message) if each.key == picture.key), None)
        return await self.download(renewed.url) if renewed else data

    async def download(self, url: str) -> bytes | WhyNot:
        try:
            # A session of its own, so that the bot's token goes to no media host.
            async with (
                asyncio.timeout(self._seconds),
                self._turns,
                aiohttp.ClientSession(
                    auto_decompress=False, headers={"Accept-Encoding": "identity"}
                ) as session,
            ):
                return await _follow(session, URL(url, encoded=True))
        except TimeoutError:
            return _TOO_SLOW
        except (aiohttp.ClientError, OSError, ValueError) as error:
            # The error's own text may hold the link, which lets anyone see the picture.
            return _unreachable(type(error).__name__)


def is_media_host(url: URL) -> bool:
    if url.user or url.password or not url.absolute:
        return False
    if url.scheme == "https" and url.port == 443 and _MEDIA_HOST.fullmatch(url.host or ""):
        return True
    api = URL(discord.http.Route.BASE)  # --discord-api puts a stand-in here
    return api.host != "discord.com" and url.origin() == api.origin()


async def _follow(session: aiohttp.ClientSession, url: URL) -> bytes | WhyNot:
    for _ in range(MAX_REDIRECTS + 1):
        if not is_media_host(url):
            return _ELSEWHERE
        async with session.get(url, allow_redirects=False) as response:
            if response.status // 100 != 3 or "Location" not in response.headers:
                return await _body(response)
            url = url.join(URL(response.headers["Location"], encoded=True))
    return _unreachable("too many redirects")


async def _body(response: aiohttp.ClientResponse) -> bytes | WhyNot:
    if response.status in _EXPIRED:
        return PICTURE_GONE
    if response.status != HTTPStatus.OK:
        return _unreachable(f"HTTP {response.status}")
    if (response.content_length or 0) > MAX_BYTES:
        return TOO_MANY_BYTES
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > MAX_BYTES:
            return TOO_MANY_BYTES
    return bytes(data)


def _unreachable(cause: str) -> Failure:
    return Failure("picture_unreachable", f"The picture could not be downloaded ({cause}).")
