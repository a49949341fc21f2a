"""From a feed on a server to a message in the stand-in Discord."""

import functools
import http.server
import threading


def feed(*numbers):
    items = "".join(
        f"<item><title>Post {n} @everyone</title><link>https://example.org/{n}</link></item>"
        for n in numbers
    )
    return f"<rss version='2.0'><channel><title>News</title>{items}</channel></rss>"


def test_a_post_is_shared_once_also_over_a_restart_and_a_broken_feed_is_survived(scene, tmp_path):
    (tmp_path / "rss").write_text(feed(2, 1))
    (tmp_path / "broken").write_text("<rss><channel>")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    server = scene.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler))
    threading.Thread(target=server.serve_forever, args=(0.02,)).start()
    scene.callback(server.shutdown)
    base = f"http://127.0.0.1:{server.server_port}"
    config = f"feeds = ['news', 'broken']\n[feeds]\nnews = '{base}/rss'\nbroken = '{base}/broken'"

    for link in ("https://example.org/2", "https://example.org/1"):
        bot = scene.start(config=config)
        bot.wait_for("feed.read", feed="news", count=2)
        assert "line" in bot.wait_for("feed.failed", feed="broken")["detail"]
        assert scene.slash("guildmate share") == "Posted a message."
        assert scene.discord.sent[-1].content.endswith(f"\n{link}")
        assert scene.discord.sent[-1].notified == set()
        assert bot.stop() == 0
