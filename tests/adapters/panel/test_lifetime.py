"""Starting, ailing and stopping."""

import os
import pty
import re
import socket
import subprocess
from contextlib import ExitStack

from yarl import URL

from adapters.panel.stream import MAX_WATCHERS
from tests.adapters.panel.client import Client
from tests.scene import GUILDMATE, assert_one_clear_line, clean_environment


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


def test_a_sandbox_at_a_terminal_serves_the_panel_with_itself_as_the_one_server(scene):
    keyboard, terminal = pty.openpty()
    options = ["--model-url", scene.model.url, "--data-dir", scene.data_dir, "--panel-port", "0"]
    process = subprocess.Popen(
        [*GUILDMATE, "sandbox", *options],
        stdin=terminal,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        cwd=scene.folder,
        env=clean_environment(),
    )
    scene.callback(process.kill)
    link = URL(next(hit[0] for line in process.stdout if (hit := re.search(r"http://\S+", line))))
    assert link.fragment == "/playground"
    api = Client(link.origin(), link.query["token"])
    assert [each["name"] for each in api.get("/api/guilds")["guilds"]] == ["Sandbox"]
    assert api.get("/healthz")["gateway"] == "none"
    api.send("PATCH", "/api/guilds/1/settings", {"persona": {"name": "Rin", "description": "Hi."}})
    scene.model.replies.append("Hello from the drums.")
    chat = api.send("POST", "/api/playground", {"text": "good morning", "mention": True}).json
    assert [(each["author"], each["text"]) for each in chat["messages"][-2:]] == [
        ("you", "good morning"),
        ("Rin", "Hello from the drums."),
    ]
    os.write(keyboard, b"\x04")
    assert "good morning" in process.communicate(timeout=30)[0]
    assert process.returncode == 0
    os.close(keyboard), os.close(terminal)
