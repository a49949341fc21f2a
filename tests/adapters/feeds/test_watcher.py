"""No feed stops another, the watcher, or doctor."""

import asyncio
import functools
import http.server
import threading

import pytest

from adapters.cli.lifetime import in_background
from adapters.feeds import reader
from adapters.feeds.watcher import FeedWatcher
from tests.adapters.doctor.test_doctor import doctor  # noqa: F401 - a fixture
from tests.adapters.feeds.test_parse import item, rss


@pytest.fixture
def urls(tmp_path):
    feeds = {
        "entities": ('<!DOCTYPE rss [<!ENTITY a "b">]>' + rss().decode()).encode("utf-16"),
        "odd": rss(item(1, "<pubDate>9999-12-31T23:59:59-12:00</pubDate>"), item(2)),
        "sound": rss(item(1), item(2)),
    }
    for name, data in feeds.items():
        (tmp_path / name).write_bytes(data)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield {name: f"http://127.0.0.1:{server.server_port}/{name}?key=secret" for name in feeds}
        server.shutdown()


def test_an_unforeseen_error_in_one_feed_is_that_feeds_failure(urls, monkeypatch):
    parse = reader.parse_feed

    def tripping(data, url, charset):
        if url == urls["odd"]:
            raise KeyError(url)
        return parse(data, url, charset)

    monkeypatch.setattr(reader, "parse_feed", tripping)
    watcher = FeedWatcher(urls, 0)
    asyncio.run(watcher.read_all())
    assert (set(watcher.posts), set(watcher.errors)) == ({"sound"}, {"entities", "odd"})
    assert "KeyError" in watcher.errors["odd"]
    assert "secret" not in watcher.errors["odd"]


def test_a_watcher_that_raises_is_started_again(urls):
    class FailingOnce(FeedWatcher):
        failed = False
        read = asyncio.Event()

        async def read_all(self):
            if not self.failed:
                self.failed = True
                raise OSError("too many open files")
            await super().read_all()
            self.read.set()

    async def run():
        task = asyncio.create_task(in_background("feeds", watcher.run))
        await asyncio.wait_for(watcher.read.wait(), 20)
        assert not task.done()

    watcher = FailingOnce(urls, 60)
    asyncio.run(run())
    assert len(watcher.posts["sound"]) == 2


def test_doctor_reports_each_feed_and_goes_on(urls, doctor):  # noqa: F811
    found = doctor(config="[feeds]\n" + "".join(f"{n} = '{url}'\n" for n, url in urls.items()))
    assert found("ok", "feeds") == ["odd has 1 post.", "sound has 2 posts."]
    assert "declares XML entities" in found("FAIL", "feeds")[0]
    assert found("ok", "reply")
