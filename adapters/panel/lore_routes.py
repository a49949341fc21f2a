"""A server's lore."""

import asyncio
from dataclasses import asdict

from aiohttp import web
from pydantic import Field

from actors.lore_requests import ListLore, LoreListing, PutLore, RemoveLore, ShowLore, TryLore
from adapters.panel.bot import Bot
from adapters.panel.guild_routes import GUILD_PATH
from adapters.panel.wire import Fields, done, parse, read_bytes, read_object, reply
from models.memory.lore import MAX_UPLOAD_BYTES
from models.memory.passages import from_entry
from models.reading.excerpts import MESSAGE_CHARACTERS

_MAX_ENTRY_BYTES = 256 * 1024  # the longest entry and its keys, in any script
_UPLOADS_AT_ONCE = 2


class _Entry(Fields):
    name: str
    text: str
    keys: list[str] | str = ""
    always: bool = False
    replace: bool = False


class _Question(Fields):
    text: str = Field(min_length=1, max_length=MESSAGE_CHARACTERS)


class LoreRoutes:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._uploads = asyncio.Semaphore(_UPLOADS_AT_ONCE)
        source = f"{GUILD_PATH}/lore/{{name:.+}}"
        self.table = [
            web.get(f"{GUILD_PATH}/lore", self._list),
            web.post(f"{GUILD_PATH}/lore", self._put_entry),
            web.get(source, self._show),
            web.put(source, self._put_file),
            web.delete(source, self._remove),
            web.post(f"{GUILD_PATH}/lore-trial", self._try),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        answer = await self._bot.ask(self._guild_id(request), ListLore())
        listing = answer.lore or LoreListing()
        sources = list(map(asdict, listing.sources))
        return done(answer.text, sources=sources, to_embed=listing.to_embed)

    async def _put_entry(self, request: web.Request) -> web.Response:
        guild_id = self._guild_id(request)
        given = parse(_Entry, await read_object(request, _MAX_ENTRY_BYTES))
        keys = given.keys if isinstance(given.keys, str) else ",".join(given.keys)
        entry = from_entry(given.name, given.text, keys, given.always)
        return done((await self._bot.ask(guild_id, PutLore(entry, given.replace))).text)

    async def _put_file(self, request: web.Request) -> web.Response:
        from adapters.config.lore_files import read_lore_file  # Pillow is slow to import

        guild_id = self._guild_id(request)
        async with self._uploads:
            data = await read_bytes(request, MAX_UPLOAD_BYTES)
            source = await asyncio.to_thread(read_lore_file, request.match_info["name"], data)
            return done((await self._bot.ask(guild_id, PutLore(source))).text)

    async def _show(self, request: web.Request) -> web.Response:
        answer = await self._bot.ask(self._guild_id(request), ShowLore(request.match_info["name"]))
        assert answer.lore and answer.lore.shown
        source = answer.lore.shown
        return reply(
            {
                "name": source.name,
                "kind": source.kind,
                "text": source.text,
                "keys": source.keys,
                "always": source.constant,
                "file_name": source.file_name,
            }
        )

    async def _remove(self, request: web.Request) -> web.Response:
        removal = RemoveLore(request.match_info["name"])
        return done((await self._bot.ask(self._guild_id(request), removal)).text)

    async def _try(self, request: web.Request) -> web.Response:
        guild_id = self._guild_id(request)
        question = parse(_Question, await read_object(request))
        answer = await self._bot.ask(guild_id, TryLore(question.text))
        return done(answer.text, passages=(answer.lore or LoreListing()).recalled)

    def _guild_id(self, request: web.Request) -> int:
        return self._bot.guild(request.match_info["guild"]).info.id
