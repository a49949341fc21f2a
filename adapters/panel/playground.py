"""A chat with the bot in the browser, held in the sandbox."""

from typing import Any

from aiohttp import web
from pydantic import Field

from actors.outcomes import Decided, GuildOutcome, NotDone, Outcome, Posted, Reacted
from actors.requests import AwaitIdle, GetStatus
from adapters.in_memory.chat import KEPT_MESSAGES
from adapters.logs.outcome_log import log_event
from adapters.panel.bot import Bot
from adapters.panel.wire import Fields, parse, read_object, reply
from adapters.sandbox.server import MAX_MESSAGE_CHARACTERS, USER, Sandbox
from adapters.subscribers import News
from models.chat.messages import ChatMessage, Sender
from models.recent import Recent
from models.speaking.decision import Action

_REACTION_FIELDS = ("emoji", "candidates", "latency_ms")


class TypedLine(Fields):
    text: str = Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS)
    mention: bool = False


class Playground:
    def __init__(self, bot: Bot, sandbox: Sandbox) -> None:
        self._bot, self._sandbox = bot, sandbox
        self._results: Recent[int, dict[str, Any]] = Recent(KEPT_MESSAGES)  # by message id
        self.table = [
            web.get("/api/playground", self._show),
            web.post("/api/playground", self._say),
        ]

    def hear(self, news: News) -> None:
        if isinstance(news, GuildOutcome) and news.guild_id == self._sandbox.guild_id:
            self._bot.actors.soon(self._note, news.outcome)

    def _note(self, outcome: Outcome) -> None:
        if not isinstance(outcome, Decided | Reacted | Posted | NotDone):
            return
        decision = outcome.decision
        if decision.message is None:
            return
        result = self._results.get(decision.message.id, {})
        match outcome:
            case Reacted():
                fields = log_event(outcome).fields
                result["reaction"] = {key: fields[key] for key in _REACTION_FIELDS}
            case NotDone(_, why):
                result["reaction_note" if decision.action is Action.REACT else "note"] = why.detail
            case Decided() if decision.action is Action.NONE:
                result["note"] = decision.detail
            case Posted():
                result.pop("note", None)
        self._results.put(decision.message.id, result)

    async def _show(self, _request: web.Request) -> web.Response:
        name = await self._persona_name()
        messages = [self._view(message, name) for message in self._sandbox.transcript()]
        return reply({"guild_id": str(self._sandbox.guild_id), "name": name, "messages": messages})

    async def _say(self, request: web.Request) -> web.Response:
        line = parse(TypedLine, await read_object(request))
        self._sandbox.open()
        self._sandbox.post(USER, line.text, line.mention)
        await self._bot.ask(self._sandbox.guild_id, AwaitIdle())
        return await self._show(request)

    async def _persona_name(self) -> str:
        self._sandbox.open()
        status = (await self._bot.ask(self._sandbox.guild_id, GetStatus())).status
        return status.persona if status else self._sandbox.bot_name

    def _view(self, message: ChatMessage, persona_name: str) -> dict[str, Any]:
        own = message.sender is Sender.SELF
        return {
            "id": str(message.id),
            "author": persona_name if own else message.author,
            "own": own,
            "text": message.text,
            **self._results.get(message.id, {}),
        }
