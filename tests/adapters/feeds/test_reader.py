import asyncio
import gzip

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from adapters.feeds import reader
from adapters.feeds.parse import MAX_FEED_BYTES
from models.errors import GuildmateError, InputError
from tests.adapters.feeds.test_parse import ATOM, item, rss


def fetch(handler, times=1):
    """What each of several fetches from a local server gave or raised."""

    async def run():
        app, results = web.Application(), []
        app.router.add_get("/feed", handler)
        async with TestServer(app) as server, aiohttp.ClientSession() as session:
            feed = reader.FeedReader(f"http://me:hunter2@127.0.0.1:{server.port}/feed?key=secret")
            for _ in range(times):
                results += await asyncio.gather(feed.fetch(session), return_exceptions=True)
        return results

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("header", "condition"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_an_unchanged_feed_is_not_downloaded_again(header, condition):
    async def handler(request):
        if request.headers.get(condition) == "v1":
            return web.Response(status=304)
        return web.Response(body=ATOM, headers={header: "v1"})

    posts, second, third = fetch(handler, times=3)
    assert (len(posts), second, third) == (1, None, None)


def test_a_broken_feed_does_not_pass_for_an_unchanged_one():
    async def handler(request):
        status = 304 if "If-None-Match" in request.headers else 200
        return web.Response(status=status, body=ATOM[:-9], headers={"ETag": "v1"})

    assert [type(result) for result in fetch(handler, times=2)] == [InputError, InputError]


def test_an_encoding_named_only_in_the_header_is_used():
    async def handler(request):
        body = rss(item(1, "<title>Свежий чай</title>")).decode().encode("cp1251")
        return web.Response(body=body, headers={"Content-Type": 'text/xml; Charset="CP1251"'})

    assert fetch(handler)[0][0].title == "Свежий чай"


async def missing(request):
    return web.Response(status=404)


async def circling(request):
    raise web.HTTPFound("/feed?key=secret")


async def swelling(request):
    body = gzip.compress(b" " * (4 * MAX_FEED_BYTES), 1)
    return web.Response(body=body, headers={"Content-Encoding": "gzip"})


async def hanging_up(request):
    request.transport.close()
    return web.Response()


@pytest.mark.parametrize(
    ("handler", "cause"),
    [
        (missing, "HTTP 404"),
        (circling, "redirects more than 5"),
        (swelling, "larger than 5 MB"),
        (hanging_up, "broken answer"),
    ],
)
def test_a_failure_names_the_feed_and_the_cause_but_no_secret(handler, cause):
    (error,) = fetch(handler)
    assert isinstance(error, GuildmateError)
    assert "/feed " in str(error)
    assert cause in str(error)
    assert "hunter2" not in str(error)
    assert "secret" not in str(error)


def test_a_server_that_stalls_is_given_up_on(monkeypatch):
    async def stalling(request):
        await asyncio.Event().wait()

    monkeypatch.setattr(reader, "TIMEOUT_SECONDS", 0.05)
    assert "did not answer in time" in str(fetch(stalling)[0])


def test_an_address_that_is_not_on_the_web_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a web address"):
        asyncio.run(reader.FeedReader(tmp_path.as_uri()).fetch(session=None))
