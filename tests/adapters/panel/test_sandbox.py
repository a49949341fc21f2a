"""The sandbox as a process: at a terminal, with its panel, and from a pipe."""

import os
import pty
import re
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from yarl import URL

from adapters.sandbox.picture_files import read_picture
from tests.adapters.panel.browser import open_view, signed_in
from tests.adapters.panel.client import Client
from tests.scene import GUILDMATE, clean_environment

PATH = "/api/guilds/1"


def command(scene, *more):
    return [
        *GUILDMATE,
        "sandbox",
        "--model-url",
        scene.model.url,
        "--data-dir",
        scene.data_dir,
        *more,
    ]


@contextmanager
def at_a_terminal(scene, port):
    """Gives the panel's client, whose `output` is what the terminal showed, once it has ended."""
    keyboard, terminal = pty.openpty()
    process = subprocess.Popen(
        command(scene, "--panel-port", str(port)),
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
    yield api
    os.write(keyboard, b"\x04")
    api.output = process.communicate(timeout=30)[0]
    assert process.returncode == 0
    os.close(keyboard), os.close(terminal)


def test_it_runs_beside_the_real_bot_and_keeps_what_was_saved_over_a_restart(scene, browser):
    bot = scene.start()
    with at_a_terminal(scene, bot.panel_port) as api, signed_in(browser, api) as page:
        assert [each["name"] for each in api.get("/api/guilds")["guilds"]] == ["Sandbox"]
        assert api.get("/healthz")["gateway"] == "none"
        open_view(page, "Persona")
        page.get_by_label("Name", exact=True).fill("Rin")
        page.get_by_role("button", name="Save persona").click()
        expect(page.get_by_role("status")).to_have_text("Saved.")
        api.send("PATCH", f"{PATH}/settings", {"follow_ups": 2})
        api.send("POST", f"{PATH}/lore", {"name": "Rules", "text": "Be kind."})
    with at_a_terminal(scene, 0) as api:
        assert api.get(f"{PATH}/settings")["settings"]["follow_ups"]["value"] == 2
        assert [each["name"] for each in api.get(f"{PATH}/lore")["sources"]] == ["Rules"]
        scene.model.replies.append("Hello from the drums.")
        chat = api.send("POST", "/api/playground", {"text": "good morning", "mention": True}).json
        assert [(each["author"], each["text"]) for each in chat["messages"][-2:]] == [
            ("you", "good morning"),
            ("Rin", "Hello from the drums."),
        ]
        reply = api.get("/api/decisions?reason=mention")["decisions"][0]
        assert (reply["outcome"], reply["channel"], reply["link"]) == ("done", "general", None)
    assert "good morning" in api.output
    real = Client.of(bot, scene.data_dir)
    assert [each["status"]["persona"] for each in real.get("/api/guilds")["guilds"]] == ["Miku"]


def test_from_a_pipe_it_tries_memory_and_stores_nothing(scene):
    lines = [
        "Miku, remember that I am vegetarian",
        "Miku, remember that my cat is called Tofu",
        "/memories delete 7",
        " /Memories DELETE 1\r",
        "/memories",
        "/memories delete all",
        "/memories",
        "/picture",
        "/picture no such.png",
    ]
    output = subprocess.check_output(
        command(scene),
        input="\n".join(lines),
        encoding="utf-8",
        cwd=scene.folder,
        env=clean_environment(),
    )
    assert re.findall(r"^ +\d\. (.*)", output, re.MULTILINE) == ["my cat is called Tofu"]
    assert "no note with that number" in output and "no notes about you" in output
    assert "Name a PNG" in output and "cannot be read" in output
    assert not scene.data_dir.exists()


@pytest.mark.parametrize("typed", ["{}", "'{}'", '"{}"'])
def test_a_pictures_path_may_hold_spaces_and_be_quoted(tmp_path, typed):
    (path := tmp_path / "my cat.PNG").write_bytes(b"pixels")
    line = f"/picture {typed.format(path)}"
    assert read_picture(f"{line} what's in this.png?\r\n") == (b"pixels", "what's in this.png?")
    assert read_picture(line.replace("my cat", "my\\ cat")) == (b"pixels", "")
