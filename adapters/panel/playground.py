"""A chat with the bot in the browser, held in the sandbox."""

import asyncio
from typing import Any, Self

from aiohttp import web
from pydantic import Field, model_validator

from actors.outcomes import (
    Decided,
    GuildKind,
    GuildOutcome,
    NotDone,
    Outcome,
    PictureNotSeen,
    Reacted,
)
from actors.requests import AwaitIdle, ChangeSettings, ResetSettings
from adapters.in_memory.chat import KEPT_MESSAGES
from adapters.logs.outcome_log import log_event
from adapters.panel.bot import Bot
from adapters.panel.wire import ApiError, Fields, done, parse, read_bytes, read_object, reply
from adapters.sandbox.server import MAX_MESSAGE_CHARACTERS, USER, Sandbox
from adapters.subscribers import News
from models.chat.messages import ChatMessage, Sender
from models.pictures.picture import MAX_BYTES, Picture
from models.recent import Recent
from models.settings.field_types import Id
from models.settings.persona import Persona
from models.speaking.decision import Action

_REACTION_FIELDS = ("emoji", "candidates", "latency_ms")
_COPIED = ("persona", "reply_length", "blocked_words")


class Choice(Fields):
    server_id: Id | None = None  # whose persona to try; None is that of [defaults]


class TypedLine(Choice):
    text: str = Field(default="", max_length=MAX_MESSAGE_CHARACTERS)
    mention: bool = False
    picture: str | None = Field(default=None, max_length=40)  # as its upload answered

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not (self.text or self.picture):
            raise ValueError("text: write something, or add a picture")
        return self


class Playground:
    def __init__(self, bot: Bot, sandbox: Sandbox) -> None:
        self._bot, self._sandbox = bot, sandbox
        self._results: Recent[int, dict[str, Any]] = Recent(KEPT_MESSAGES)  # by message id
        self._server_id: int | None = None
        self._turn = asyncio.Lock()
        self._one_upload = asyncio.Lock()
        self.table = [
            web.get("/api/playground", self._show),
            web.post("/api/playground", self._say),
            web.post("/api/playground/pictures", self._add_picture),
            web.put("/api/playground/server", self._choose),
            web.delete(r"/api/playground/notes/{note:\d{1,19}}", self._delete_note),
        ]

    def hear(self, news: News) -> None:
        if isinstance(news, GuildOutcome) and news.guild_id == self._sandbox.guild_id:
            self._bot.actors.soon(self._note, news.outcome)

    def _note(self, outcome: Outcome) -> None:
        if isinstance(outcome, PictureNotSeen):
            self._result_for(outcome.message_id)["picture_note"] = outcome.why.detail
        if not isinstance(outcome, Decided | Reacted | NotDone):
            return
        decision = outcome.decision
        if decision.message is None:
            return
        result = self._result_for(decision.message.id)
        match outcome:
            case Reacted():
                fields = log_event(outcome).fields
                result["reaction"] = {key: fields[key] for key in _REACTION_FIELDS}
            case NotDone(_, why):
                result["reaction_note" if decision.action is Action.REACT else "note"] = why.detail
            case Decided() if decision.action is Action.NONE:
                result["note"] = decision.detail
            case Decided() if decision.action is not Action.REACT:
                result.pop("note", None)

    def _result_for(self, message_id: int) -> dict[str, Any]:
        result = self._results.get(message_id, {})
        self._results.put(message_id, result)
        return result

    async def _show(self, _request: web.Request) -> web.Response:
        self._sandbox.open()
        name, notes = await self._sandbox.bot_name(), (await self._sandbox.own_notes()).notes
        return reply(
            {
                "guild_id": str(self._sandbox.guild_id),
                "server_id": self._server_id and str(self._server_id),
                "name": name,
                "messages": [self._view(message) for message in self._sandbox.transcript()],
                "notes": [{"id": str(note.id), "text": note.text} for note in notes],
            }
        )

    async def _say(self, request: web.Request) -> web.Response:
        line = parse(TypedLine, await read_object(request))
        picture = Picture(line.picture) if line.picture else None
        async with self._turn:  # lines keep their order
            await self._take_persona_of(line.server_id)
            await self._sandbox.bot_name()
            self._sandbox.post(USER, line.text, line.mention, picture=picture)
        await self._bot.ask(self._sandbox.guild_id, AwaitIdle())
        return await self._show(request)

    async def _add_picture(self, request: web.Request) -> web.Response:
        self._sandbox.open()
        async with self._one_upload:
            picture = await self._sandbox.add_picture(await read_bytes(request, MAX_BYTES))
        return reply({"picture": picture.key})

    async def _choose(self, request: web.Request) -> web.Response:
        choice = parse(Choice, await read_object(request))
        async with self._turn:
            await self._take_persona_of(choice.server_id)
        return await self._show(request)

    async def _delete_note(self, request: web.Request) -> web.Response:
        self._sandbox.open()
        answer = await self._sandbox.delete_own_note(int(request.match_info["note"]))
        if answer.refusal:
            raise ApiError.refused(answer)
        return done(answer.text)

    async def _take_persona_of(self, server_id: int | None) -> None:
        """Copies how that server's bot talks, as it is now. Another server starts a new chat."""
        self._sandbox.open()
        own_id = self._sandbox.guild_id
        if server_id is not None and self._bot.guild(server_id).kind is GuildKind.SANDBOX:
            return  # the playground is that server already
        if server_id is not None:
            values = await self._bot.setting_values(server_id)
            copied = {key: values[key] for key in _COPIED}
            # A part that is left out would be filled in from the persona before.
            copied["persona"] = Persona.model_validate(copied["persona"]).model_dump()
            await self._bot.ask(own_id, ChangeSettings(copied))
        elif self._server_id is not None:
            await self._bot.ask(own_id, ResetSettings(_COPIED))
        if server_id != self._server_id:
            self._server_id = server_id
            self._sandbox.clear_chat()

    def _view(self, message: ChatMessage) -> dict[str, Any]:
        return {
            "id": str(message.id),
            "author": message.author,
            "own": message.sender is Sender.SELF,
            "text": message.text,
            "has_picture": bool(message.pictures),
            **self._results.get(message.id, {}),
        }
