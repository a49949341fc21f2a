"""Who gets in."""

import asyncio
import re
import stat
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from actors.outcomes import GuildKind
from adapters.actor_system import running
from adapters.config.host_settings import HostSettings
from adapters.config.loading import HostSources
from adapters.llm.factory import open_models
from adapters.panel.server import STATIC, Panel
from adapters.panel.sign_in import chosen_token, panel_token
from adapters.sandbox.server import Sandbox
from adapters.subscribers import Subscribers
from models.errors import InputError
from models.settings.guild_settings import SettingsFile
from tests.adapters.panel.client import Client
from tests.model_server import ModelServer
from tests.scene import GUILDMATE, assert_one_clear_line, clean_environment

EXAMPLES = {"action": "react", "filename": "js/main.js", "key": "shadow"}


def with_own_panel(check, **settings):
    """Runs `check(client, app)` against a panel in this process, whose routes can be listed."""

    async def serve(model, folder):
        host = HostSettings(
            _env_file=None, panel_port=0, model_url=model.url, data_dir=folder, **settings
        )
        subscribers = Subscribers()
        with Panel(host, "open sesame", HostSources()) as panel:
            async with (
                running(open_models(host, "tiny"), 60) as core,
                panel.serving(
                    core,
                    subscribers,
                    Sandbox(core, subscribers, SettingsFile(), GuildKind.PLAYGROUND),
                ) as app,
            ):
                await asyncio.to_thread(check, Client(panel.url, "open sesame"), app)

    with ModelServer() as model, tempfile.TemporaryDirectory() as folder:
        asyncio.run(serve(model, folder))


def cookie_of(api):
    reply = api.send("GET", f"/?token={api.token}", signed=False)
    return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}


def test_every_route_but_healthz_refuses_a_missing_or_wrong_token():
    def check(client, app):
        routes = {
            (route.method, re.sub(r"\{(\w+)\}", lambda hit: EXAMPLES.get(hit[1], "1"), path))
            for route in app.router.routes()
            for path in [route.resource.canonical.replace("/static", "/static/{filename}")]
        }
        assert {("POST", "/autonomous/reaction"), ("GET", "/metrics"), ("GET", "/")} < routes
        wrong = [{}, {"Authorization": "Bearer "}, {"Authorization": "Bearer open sesamé"}]
        for method, path in routes | {("GET", "/no-such-page"), ("GET", "/?token=open")}:
            for headers in wrong:
                status = client.send(method, path, headers=headers, signed=False).status
                assert (status == 401) == (path != "/healthz"), (method, path, headers)

    with_own_panel(check)


def test_every_route_of_the_api_is_documented():
    page = (Path(__file__).parents[3] / "docs" / "api.md").read_text("utf-8")

    def check(_client, app):
        served = {
            f"{route.method} {route.resource.canonical}"
            for route in app.router.routes()
            if route.method != "HEAD"
        }
        documented = set(re.findall(r"^\| `([A-Z]+ /\S+)`", page, re.MULTILINE))
        assert served == documented | {"GET /", "GET /static"}

    with_own_panel(check)


def test_the_link_trades_the_token_for_a_cookie_that_scripts_cannot_read(api):
    reply = api.send("GET", f"/?token={api.token}", signed=False)
    assert (reply.status, reply.headers["Location"]) == (303, "./")
    cookie = reply.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and api.token not in cookie
    assert api.send("GET", "/api/guilds", headers=cookie_of(api), signed=False).status == 200


def test_the_token_in_a_query_opens_nothing_else(api):
    assert api.send("GET", f"/api/guilds?token={api.token}", signed=False).status == 401


def test_a_write_by_cookie_must_come_from_the_panels_own_page(api, guild):
    def sleep(**origin):
        headers = cookie_of(api) | origin
        return api.send("POST", "/api/actions/sleep", {"guild_id": guild.id}, headers, signed=False)

    for origin in ("https://elsewhere.example", "http://127.0.0.1:1", "null"):
        assert sleep(Origin=origin).status == 403
    assert sleep().status == 403
    assert api.get(guild.path)["status"]["state"] == "awake"
    assert sleep(Origin=api.url.rstrip("/")).status == 200


def test_only_loopback_and_listed_host_names_are_served():
    def check(client, _app):
        def status(name):
            return client.send("GET", "/api/guilds", headers={"Host": name}).status

        for name in ("localhost:3939", "LOCALHOST", "[::1]:80", "bot.example.org", "nas:8443"):
            assert status(name) == 200, name
        for name in ("elsewhere.example", "localhost.elsewhere.example", "192.0.2.1", "[", ""):
            assert status(name) == 403, name

    with_own_panel(check, panel_hostnames="https://Bot.Example.org/, nas")


def test_every_answer_carries_a_strict_policy(api):
    for path, signed in (("/", True), ("/", False), ("/static/js/main.js", True), ("/x", True)):
        policy = api.send("GET", path, signed=signed).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_nothing_outside_the_static_folder_is_served(api):
    assert (STATIC.parent / "server.py").exists()
    for path in ("/static/../server.py", "/static/%2e%2e/server.py", "/static/", "/static/%00"):
        assert api.send("GET", path).status in (403, 404), path


def test_the_token_is_for_the_owner_alone_and_never_logged(api, shared):
    assert stat.S_IMODE((shared.data_dir / "panel-token").stat().st_mode) == 0o600
    cookie_of(api)
    too_long = api.send("GET", f"/?token={api.token}&{'x' * 10_000}", signed=False)
    assert too_long.status == 400
    shared.expect_reaction()
    assert api.token not in f"{shared.bot.log}{shared.bot.other_output}{shared.bot.stderr}"


def test_processes_that_start_together_agree_on_one_token(tmp_path):
    host = HostSettings(_env_file=None, data_dir=tmp_path)
    with ThreadPoolExecutor(8) as pool:
        (token,) = set(pool.map(panel_token, [host] * 8))
    assert len(token) > 40
    (tmp_path / "panel-token").write_bytes(b"\xef\xbb\xbfmy own\r\n")
    assert panel_token(host) == "my own"


def test_a_weak_token_is_refused_only_beyond_loopback():
    def chosen(token, address):
        return chosen_token(HostSettings(_env_file=None, panel_token=token, panel_host=address))

    assert chosen("abc", "127.0.0.1") == chosen("abc", "localhost") == "abc"
    assert chosen("k3Jx9-Qw7Lp2_Zr5Tn", "0.0.0.0")
    for weak in ("abc", "a" * 40):
        with pytest.raises(InputError, match="GUILDMATE_PANEL_TOKEN"):
            chosen(weak, "0.0.0.0")


def test_the_panel_command_prints_the_link_of_the_running_bot(api, shared, tmp_path):
    def panel(data_dir, *more):
        command = [*GUILDMATE, "panel", "--data-dir", data_dir, *more]
        environment = clean_environment(GUILDMATE_PANEL_PORT=str(shared.bot.panel_port))
        return subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, env=environment, check=False
        )

    assert panel(shared.data_dir).stdout == f"{api.link}\n"
    assert panel(shared.data_dir, "--token").stdout == f"{api.token}\n"
    assert_one_clear_line(panel(tmp_path).stderr, "--data-dir")
