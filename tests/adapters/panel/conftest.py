"""One bot process on a real model, shared by the tests. Each test has a guild of its own."""

import functools
import http.server
import threading

import pytest

from tests.adapters.panel.browser import CHROMIUM, chromium, signed_in
from tests.adapters.panel.client import Client
from tests.scene import Scene

FEED = (
    "<rss version='2.0'><channel><title>News</title>"
    "<item><title>Tour dates</title><link>https://example.org/tour</link></item>"
    "</channel></rss>"
)


@pytest.fixture(scope="package")
def shared(tmp_path_factory, tiny_gguf):
    folder = tmp_path_factory.mktemp("panel")
    (folder / "rss").write_text(FEED)
    with Scene(folder) as scene:
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
        server = scene.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        scene.callback(server.shutdown)
        base = f"http://reader:hunter2@127.0.0.1:{server.server_port}"
        config = (
            "scheduled_reaction_probability = 0\nchattiness = 0\n"
            f"[feeds]\nnews = '{base}/rss?key=hunter2'\ngone = '{base}/gone'"
        )
        env = {"GUILDMATE_LOG_TEXT": "true", "GUILDMATE_FEED_INTERVAL_MINUTES": "0.02"}
        scene.start(gguf=tiny_gguf, config=config, env=env)
        yield scene


@pytest.fixture(scope="package")
def api(shared):
    return Client.of(shared.bot, shared.data_dir)


@pytest.fixture
def guild(shared, api):
    """Its general channel is enabled, and holds one earlier message, `guild.earlier`."""
    guild = shared.join(f"Room {len(shared.discord.guilds)}")
    guild.path = f"/api/guilds/{guild.id}"
    guild.earlier = guild.general.post(guild.owner, "I baked a lemon cake today", age=600)
    api.until(guild.path, lambda answer: "actor" in answer)
    api.send("PUT", f"{guild.path}/channels/{guild.general.id}", {"mode": "full"})
    yield guild
    guild.leave()
    api.until(guild.path, lambda answer: "actor" not in answer)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not on PATH; Debian's chromium package has it")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, api):
    with signed_in(browser, api) as page:
        yield page
