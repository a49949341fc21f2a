"""The only hosts that are asked here are two stand-ins on this machine."""

import asyncio

import discord
import pytest
from aiohttp import web
from yarl import URL

from adapters.discord import media
from adapters.discord.media import Media, is_media_host
from tests.standin import StandIn


@pytest.fixture
def host(monkeypatch):
    with StandIn() as standin:
        monkeypatch.setattr(discord.http.Route, "BASE", standin.api_url)
        yield standin.media


def download(url, **options):
    return asyncio.run(Media(**options).download(url))


def redirect_to(url):
    async def handler(request):
        return web.Response(status=302, headers={"Location": url or str(request.url)})

    return handler


def test_only_discords_media_hosts_count(monkeypatch):
    monkeypatch.setattr(discord.http.Route, "BASE", "https://discord.com/api/v10")
    for name in ("cdn.discordapp.com", "media.discordapp.net", "images-ext-1.discordapp.net"):
        assert is_media_host(URL(f"https://{name}/a.png?hm=1"))
    for url in (
        "http://cdn.discordapp.com/a.png",
        "https://cdn.discordapp.com:8443/a.png",
        "https://cdn.discordapp.com.example/a.png",
        "https://cdn.discordapp.com@pictures.example/a.png",
        "https://discord.com/api/v10/users/@me",
        "file:///a.png",
        "",
    ):
        assert not is_media_host(URL(url))


def test_a_redirect_is_followed_only_within_the_media_hosts(host):
    assert download(host.link(redirect_to(host.link(b"here")))) == b"here"
    assert download(host.link(redirect_to(None))).reason == "picture_unreachable"
    with StandIn() as other:
        elsewhere = other.media.link(b"elsewhere")
        assert download(elsewhere).reason == "picture_elsewhere"
        assert download(host.link(redirect_to(elsewhere))).reason == "picture_elsewhere"
        assert other.media.requests == []


def test_a_file_is_cut_off_at_the_limit_whether_or_not_it_states_its_size(host, monkeypatch):
    async def endless(request):
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(bytes(1000))
            await asyncio.sleep(0)

    monkeypatch.setattr(media, "MAX_BYTES", 10_000)
    assert download(host.link(bytes(10_000))) == bytes(10_000)
    assert download(host.link(bytes(10_001))).reason == "picture_too_large"
    assert download(host.link(endless)).reason == "picture_too_large"


def test_a_host_that_stalls_or_fails_gives_a_reason_without_the_link(host):
    async def stalling(request):
        await asyncio.Event().wait()

    async def failing(request):
        return web.Response(status=502)

    assert "did not arrive" in download(host.link(stalling), seconds=0.05).detail
    assert download(host.link(failing)).detail.endswith("downloaded (HTTP 502).")
