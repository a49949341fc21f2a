"""The host's settings that the panel and the API can change."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from adapters.config.host_changes import FILE_NAME
from adapters.config.loading import load_config
from models.errors import InputError
from tests.adapters.panel.browser import open_view
from tests.adapters.panel.client import Client

PATH = "/api/host/settings"


def state(api, key):
    view = api.get(PATH)["settings"][key]
    return view["value"], view["running"], view["source"]


def test_a_change_is_stored_and_holds_from_the_next_start_until_it_is_reset(scene):
    api = Client.of(scene.start(), scene.data_dir)
    reply = api.send("PATCH", PATH, {"Direct-Messages": "on", "reader": " None "})
    assert "next started" in reply.json["message"]
    assert state(api, "direct_messages") == (True, False, "changed")
    scene.bot.process.kill()
    scene.bot.wait()

    bot = scene.start("--keep-decisions-days", "2")
    api = Client.of(bot, scene.data_dir)
    assert state(api, "direct_messages") == (True, True, "changed")
    assert bot.events("reader.missing") and not bot.events("reader.started")
    assert state(api, "keep_decisions_days") == (2, 2, "started")
    refused = api.send("PATCH", PATH, {"keep_decisions_days": 5})
    assert (refused.status, refused.json["reason"]) == (409, "set_at_start")
    assert api.send("DELETE", f"{PATH}/reader").status == 200
    assert state(api, "reader") == ("reader", "none", "default")


def test_what_the_next_start_could_not_use_is_refused_and_changes_nothing(
    api, tiny_gguf, reader_gguf, tmp_path
):
    (tmp_path / "cut.gguf").write_bytes(reader_gguf.read_bytes()[:1000])
    before = api.get(PATH)
    for values, cause in (
        ({"direct_messages": True, "keep_decisions_days": 91}, "keep_decisions_days"),
        ({"keep_decisions_days": True}, "number"),
        ({"direct_messages": "perhaps"}, "direct_messages"),
        ({"reader": str(tmp_path / "missing.gguf")}, "no model file"),
        ({"reader": str(tmp_path / "cut.gguf")}, "cut short"),
        ({"reader": str(tiny_gguf)}, "another model"),
        ({"reader": ["a"]}, "reader"),
        ({"lore_model": "medium"}, "path of a file"),
        ({"vision_model": '"small"'}, "path of a file"),
        ({"vision_model": "someone/something:model.gguf"}, "path of a file"),
        ({"vision_model": str(tiny_gguf)}, "needs its projector"),
        ({"vision_projector": str(tiny_gguf)}, "not a projector"),
        ({"model_url": "http://localhost:1"}, "can be changed here"),
        ({"log_text": False}, "can be changed here"),
    ):
        reply = api.send("PATCH", PATH, values)
        assert (reply.status, cause in reply.json["message"]) == (400, True), reply.body
    assert api.get(PATH) == before

    own = shutil.copy(reader_gguf, tmp_path / "my reader.gguf")
    assert api.send("PATCH", PATH, {"reader": f'"{own}"'}).status == 200
    assert state(api, "reader") == (str(own), "reader", "changed")
    assert api.send("PATCH", PATH, {"vision_projector": "None"}).status == 200
    assert state(api, "vision_projector") == (None, None, "changed")
    api.send("PATCH", PATH, {"reader": "", "vision_projector": None})
    assert api.get(PATH) == before


def test_the_panel_ranks_between_the_file_and_the_flags(tmp_path):
    file, changes = tmp_path / "guildmate.toml", tmp_path / FILE_NAME
    file.write_text("keep_decisions_days = 1\ndirect_messages = true")
    changes.write_text('\ufeff{"keep_decisions_days": 2}\r\n', "utf-8")

    def host(**flags):
        return load_config(config=str(file), data_dir=str(tmp_path), **flags).host

    assert (host().keep_decisions_days, host().direct_messages) == (2, True)
    assert host(keep_decisions_days="3").keep_decisions_days == 3
    for damaged in ("{", "[]", '{"log_text": true}', '{"keep_decisions_days": -1}'):
        changes.write_text(damaged)
        with pytest.raises(InputError, match=FILE_NAME):
            host()


def test_the_view_changes_a_setting_and_says_that_a_restart_is_needed(page, api):
    open_view(page, "Host")
    row = page.locator(".row", has_text="GUILDMATE_LOG_TEXT")
    expect(row).to_contain_text(re.compile("Set at the start.*On"))
    expect(page.locator(".row", has=page.locator("#direct_messages"))).to_contain_text("Default")
    restart = page.get_by_text("Restart the bot to apply your changes")
    expect(restart).to_have_count(0)
    page.locator("#direct_messages").click()
    expect(restart).to_contain_text("Direct messages: Off")
    assert state(api, "direct_messages") == (True, False, "changed")
    page.locator("#reader").fill("/nowhere.gguf")
    page.locator("#reader").press("Enter")
    expect(page.locator("#reader-status")).to_contain_text("no model file")
    page.get_by_role("button", name="Reset Direct messages").click()
    expect(restart).to_have_count(0)
    expect(page.locator("#direct_messages")).not_to_be_checked()
