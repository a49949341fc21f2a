"""Starting, ailing and stopping."""

import socket
from contextlib import ExitStack

from adapters.panel.stream import MAX_WATCHERS
from tests.adapters.panel.client import Client
from tests.scene import assert_one_clear_line


def test_a_port_in_use_is_one_clear_line_before_discord_is_contacted(scene):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        bot = scene.launch("--panel-port", port)
        assert bot.wait() == 1
    assert_one_clear_line(bot.stderr, str(port), "in use", "--panel-port")
    assert not scene.discord.requests


def test_health_follows_the_gateway_streams_are_bounded_and_none_delays_the_end(scene):
    bot = scene.start("--panel-port", 0, env={"GUILDMATE_PANEL_TOKEN": "short"})
    api = Client(bot.wait_for("panel.listening")["url"], "short")
    assert api.send("GET", "/healthz", signed=False).json == {
        "status": "ok",
        "gateway": "up",
        "model": "ready",
        "actors": {"running": 1, "restarting": 0, "parked": 0},
    }
    with ExitStack() as streams:
        for _ in range(MAX_WATCHERS):
            streams.enter_context(api.events())
        assert api.send("GET", "/api/events").status == 429
        scene.expect_reaction()  # though nobody reads any of them
        scene.discord.gateway.refusing = True
        scene.discord.gateway.drop()
        bot.wait_for("gateway.disconnected")
        ailing = api.send("GET", "/healthz", signed=False)
        assert (ailing.status, ailing.json["gateway"]) == (503, "down")
        assert bot.stop() == 0
    assert bot.log[-1]["event"] == "stopped"
