"""A server's settings and persona, and the feeds that it can choose from."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Any

from aiohttp import web
from pydantic import ValidationError

from actors.requests import (
    Change,
    ChangeChannelSettings,
    ChangeSettings,
    GetSettings,
    ResetSettings,
    SetLiveliness,
)
from adapters.feeds.parse import public_address
from adapters.feeds.watcher import FeedWatcher
from adapters.panel.bot import Bot
from adapters.panel.guild_routes import CHANNEL_PATH, GUILD_PATH
from adapters.panel.setting_shapes import shapes
from adapters.panel.wire import AsChoice, Fields, done, parse, read_bytes, read_object, reply
from models.errors import InputError
from models.settings.field_types import setting_key
from models.settings.guild_settings import GuildSettings, explain
from models.settings.liveliness import Liveliness

MAX_SETTINGS_BYTES = 1024 * 1024  # the longest persona, in any script
_POSTS_SHOWN = 3
_UPLOADS_AT_ONCE = 4  # each may take 20 MB


class Preset(Fields):
    liveliness: Annotated[Liveliness, AsChoice]


class SettingsRoutes:
    def __init__(self, bot: Bot, feeds: FeedWatcher | None) -> None:
        self._bot, self._feeds = bot, feeds
        self._one_card = asyncio.Lock()
        self._one_item = asyncio.Lock()
        self._uploads = asyncio.Semaphore(_UPLOADS_AT_ONCE)
        self.table = [
            web.get(f"{GUILD_PATH}/settings", self._show),
            web.patch(f"{GUILD_PATH}/settings", self._change),
            web.delete(f"{GUILD_PATH}/settings/{{key}}", self._reset),
            web.put(f"{GUILD_PATH}/settings/{{key}}/{{item}}", self._set_item),
            web.delete(f"{GUILD_PATH}/settings/{{key}}/{{item}}", self._set_item),
            web.patch(CHANNEL_PATH, self._change_channel),
            web.put(f"{GUILD_PATH}/liveliness", self._set_liveliness),
            web.put(f"{GUILD_PATH}/card", self._import_card),
            web.get("/api/feeds", self._list_feeds),
        ]

    async def _show(self, request: web.Request) -> web.Response:
        return reply({"settings": await self._settings(self._guild_id(request))})

    async def _change(self, request: web.Request) -> web.Response:
        guild_id = self._guild_id(request)
        values = await read_object(request, MAX_SETTINGS_BYTES)
        return await self._apply(guild_id, ChangeSettings(values))

    async def _reset(self, request: web.Request) -> web.Response:
        reset = ResetSettings((request.match_info["key"],))
        return await self._apply(self._guild_id(request), reset)

    async def _set_item(self, request: web.Request) -> web.Response:
        """Adds one item to a list or removes it, whatever else has changed there meanwhile."""
        guild_id, item = self._guild_id(request), request.match_info["item"].strip()
        key = setting_key(request.match_info["key"])
        async with self._one_item:
            items = (await self._bot.setting_values(guild_id)).get(key)
            if not isinstance(items, list):
                raise InputError(f"{key[:80]}: this is not a setting that holds a list.")
            if key == "feeds":  # one that the host has withdrawn would have the change refused
                items = [each for each in items if each in self._bot.guild(guild_id).feed_names]
            same = {each.casefold() for each in _as_stored(key, item)}
            others = [each for each in items if each.casefold() not in same]
            wanted = [*others, item] if request.method == "PUT" else others
            return await self._apply(guild_id, ChangeSettings({key: wanted}))

    async def _change_channel(self, request: web.Request) -> web.Response:
        guild_id, channel_id = self._guild_id(request), int(request.match_info["channel"])
        values = await read_object(request, MAX_SETTINGS_BYTES)
        return await self._apply(guild_id, ChangeChannelSettings(channel_id, values))

    async def _set_liveliness(self, request: web.Request) -> web.Response:
        guild_id, preset = self._guild_id(request), parse(Preset, await read_object(request))
        return await self._apply(guild_id, SetLiveliness(preset.liveliness))

    async def _import_card(self, request: web.Request) -> web.Response:
        from adapters.config.cards import MAX_CARD_BYTES, read_card  # Pillow is slow to import

        guild_id = self._guild_id(request)
        async with self._uploads:
            card = await read_bytes(request, MAX_CARD_BYTES)
            async with self._one_card:
                persona = await asyncio.to_thread(read_card, card)
        return await self._apply(guild_id, ChangeSettings({"persona": persona.model_dump()}))

    async def _list_feeds(self, _request: web.Request) -> web.Response:
        watcher = self._feeds
        feeds = [_feed_view(watcher, name) for name in watcher.urls] if watcher else []
        return reply({"feeds": feeds})

    def _guild_id(self, request: web.Request) -> int:
        return self._bot.guild(request.match_info["guild"]).info.id

    async def _apply(self, guild_id: int, change: Change) -> web.Response:
        answer = await self._bot.ask(guild_id, change)
        return done(answer.text, settings=await self._settings(guild_id))

    async def _settings(self, guild_id: int) -> dict[str, Any]:
        answer = await self._bot.ask(guild_id, GetSettings())
        return {
            view.key: asdict(view) | shapes(GuildSettings)[view.key] for view in answer.settings
        }


def _as_stored(key: str, item: str) -> list[str]:
    """A list holds the member <@5> as 5, and the emoji :cake: as the emoji."""
    try:
        return list(GuildSettings.model_validate({key: [item]}).model_dump(mode="json")[key])
    except ValidationError as error:
        raise InputError(explain(error, ())) from None


def _feed_view(watcher: FeedWatcher, name: str) -> dict[str, Any]:
    posts, error = watcher.posts.get(name), watcher.errors.get(name)
    return {
        "name": name,
        "address": public_address(watcher.urls[name]),
        "state": "failing" if error else "unread" if posts is None else "ok",
        "error": error,
        "count": len(posts or ()),
        "newest": [
            {"title": post.title, "link": post.link, "published": post.published}
            for post in (posts or ())[:_POSTS_SHOWN]
        ],
    }
