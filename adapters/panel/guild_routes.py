"""The list of servers, one server's status and channels, and its Forget."""

import asyncio
from dataclasses import asdict
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field

from actors.guilds import GuildSummary
from actors.note_requests import PreviewForget
from actors.requests import Forget, GetStatus, SetChannel
from adapters.panel.bot import Bot
from adapters.panel.wire import AsChoice, Fields, done, parse, read_object, reply
from models.guild.guild import Mode
from models.guild.status import GuildStatus

GUILD_PATH = r"/api/guilds/{guild:\d{1,20}}"
CHANNEL_PATH = GUILD_PATH + r"/channels/{channel:\d{1,20}}"
STATUS_SECONDS = 1  # a stuck actor must not hold up the page that would show it


class Search(Fields):
    q: str = Field(default="", max_length=200)
    page: int = Field(default=1, ge=1)
    per_page: int = Field(default=20, ge=1, le=100)
    first: str = Field(default="", max_length=200)  # the id of a server to put before the others
    status: bool = True  # False gives names alone, without asking any actor


class ChannelMode(Fields):
    mode: Annotated[Mode, AsChoice]


class GuildRoutes:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.table = [
            web.get("/api/guilds", self._list),
            web.get(GUILD_PATH, self._show),
            web.put(CHANNEL_PATH, self._set_channel),
            web.get(f"{GUILD_PATH}/forget", self._preview_forget),
            web.post(f"{GUILD_PATH}/forget", self._forget),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        search = parse(Search, dict(request.query))
        names, healths = self._bot.names(), self._bot.healths()
        # Guilds in trouble come first, or they would be lost among thousands.
        found = sorted(names.search(search.q), key=lambda id_: healths[id_] == "running")
        if len(found) > search.per_page:
            found.sort(key=lambda id_: str(id_) != search.first)
        pages = max(1, -(-len(found) // search.per_page))
        page = min(search.page, pages)
        ids = found[(page - 1) * search.per_page : page * search.per_page]
        shown = list(map(self._bot.guild, ids))
        guilds = await asyncio.gather(*(self._view(guild, search.status) for guild in shown))
        guilds = [view | {"label": names.labels[int(view["id"])]} for view in guilds]
        listing = {"total": len(found), "page": page, "pages": pages, "guilds": guilds}
        gateway = self._bot.gateway
        return reply(listing | {"invite_link": (gateway and gateway.invite_link) or None})

    async def _show(self, request: web.Request) -> web.Response:
        guild = self._bot.guild(request.match_info["guild"])
        channels = [
            asdict(channel) | {"id": str(channel_id)}
            for channel_id, channel in guild.info.channels.items()
        ]
        return reply(await self._view(guild, with_status=True) | {"channels": channels})

    async def _set_channel(self, request: web.Request) -> web.Response:
        guild = self._bot.guild(request.match_info["guild"])
        mode = parse(ChannelMode, await read_object(request)).mode
        change = SetChannel(int(request.match_info["channel"]), mode)
        return done((await self._bot.ask(guild.info.id, change)).text)

    async def _preview_forget(self, request: web.Request) -> web.Response:
        guild = self._bot.guild(request.match_info["guild"])
        return done((await self._bot.ask(guild.info.id, PreviewForget())).text)

    async def _forget(self, request: web.Request) -> web.Response:
        guild = self._bot.guild(request.match_info["guild"])
        parse(Fields, await read_object(request))  # a field must not seem to narrow it
        return done((await self._bot.ask(guild.info.id, Forget())).text)

    async def _view(self, guild: GuildSummary, with_status: bool) -> dict[str, Any]:
        status, gateway = None, self._bot.gateway
        if with_status and guild.health == "running":
            status = (await self._bot.actors.ask(guild.info.id, GetStatus(), STATUS_SECONDS)).status
        return {
            "id": str(guild.info.id),
            "name": guild.info.name,
            "reachable": gateway is None or gateway.reaches(guild.info.id),
            "actor": {
                "health": guild.health,
                "restarts": guild.restarts,
                "backlog": guild.backlog,
                "shed": guild.shed,
            },
            "status": status and _status_view(status),
        }


def _status_view(status: GuildStatus) -> dict[str, Any]:
    view = {name: getattr(status, name) for name in status.__slots__ if name not in ("id", "name")}
    return view | {
        "channels": [asdict(channel) | {"id": str(channel.id)} for channel in status.channels],
        "timers": {
            job.removesuffix(f"_{status.id}"): round(seconds)
            for job, seconds in status.timers.items()
        },
    }
