"""A chat with the bot in the browser, held in the sandbox."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from aiohttp import web
from pydantic import Field

from actors.requests import AwaitIdle, GetStatus
from adapters.in_memory.chat import KEPT_MESSAGES
from adapters.logs.event_log import Event
from adapters.panel.bot import Bot
from adapters.panel.wire import Fields, parse, read_object, reply
from adapters.sandbox.server import GUILD_ID, MAX_MESSAGE_CHARACTERS, USER, Sandbox
from models.chat.messages import ChatMessage, Sender
from models.recent import Recent

_SANDBOX_ID = str(GUILD_ID)
_UNDONE = ("reaction.skipped", "reaction.failed", "message.skipped", "message.failed")


class Line(Fields):
    text: str = Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS)
    mention: bool = False


class Playground:
    def __init__(self, bot: Bot, open_sandbox: Callable[[], Sandbox]) -> None:
        self._bot, self._open_sandbox = bot, open_sandbox
        self._results: Recent[str, dict[str, Any]] = Recent(KEPT_MESSAGES)  # by message id
        self.table = [
            web.get("/api/playground", self._show),
            web.post("/api/playground", self._say),
        ]

    @cached_property
    def _sandbox(self) -> Sandbox:
        return self._open_sandbox()

    def hear(self, event: Event) -> None:
        if event.get("guild_id") == _SANDBOX_ID and "message_id" in event:
            self._bot.core.soon(self._note, event)

    def _note(self, event: Event) -> None:
        result = self._results.get(event["message_id"], {})
        if event["event"] == "reaction.added":
            result["reaction"] = {key: event[key] for key in ("emoji", "candidates", "latency_ms")}
        elif event["event"] in _UNDONE or event.get("action") == "none":
            result["reaction_note" if event["action"] == "react" else "note"] = event["detail"]
        elif event["event"] == "message.sent":
            result.pop("note", None)
        self._results.put(event["message_id"], result)

    async def _show(self, _request: web.Request) -> web.Response:
        name = await self._persona_name()
        messages = [self._view(message, name) for message in self._sandbox.transcript()]
        return reply({"guild_id": _SANDBOX_ID, "name": name, "messages": messages})

    async def _say(self, request: web.Request) -> web.Response:
        line = parse(Line, await read_object(request))
        await self._persona_name()  # so that its actor has started, and reads its mail in order
        self._sandbox.post(USER, line.text, line.mention)
        await self._bot.ask(GUILD_ID, AwaitIdle())
        return await self._show(request)

    async def _persona_name(self) -> str:
        first_name = self._sandbox.bot_name
        status = (await self._bot.ask(GUILD_ID, GetStatus())).status
        return status.persona if status else first_name

    def _view(self, message: ChatMessage, persona_name: str) -> dict[str, Any]:
        own = message.sender is Sender.SELF
        return {
            "id": str(message.id),
            "author": persona_name if own else message.author,
            "own": own,
            "text": message.text,
            **self._results.get(str(message.id), {}),
        }
