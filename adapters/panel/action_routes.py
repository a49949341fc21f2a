"""Actions, for one server or for all. They send what the slash commands send."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Annotated, Any, Self

from aiohttp import web
from pydantic import AfterValidator, Field, model_validator

from actors import requests
from actors.guild.pausing import LONGEST_PAUSE
from adapters.panel.bot import Bot
from adapters.panel.rounds import Round, Rounds
from adapters.panel.wire import ApiError, Fields, done, parse, read_object, reply
from models.guild.moods import MOODS
from models.moment import MINUTE
from models.settings.field_types import Id, Number


def _mood(name: str) -> str:
    if name.lower() not in MOODS:
        raise ValueError(f"the moods are {', '.join(MOODS)}")
    return name.lower()


class Target(Fields):
    guild_id: Id | None = None  # None is all servers


class MoodFields(Target):
    mood: Annotated[str, AfterValidator(_mood)]


class ChannelTarget(Target):
    channel_id: Id | None = None  # None is the whole server

    @model_validator(mode="after")
    def _check_guild(self) -> Self:
        if self.channel_id and not self.guild_id:
            raise ValueError("channel_id: give the guild_id of that channel's server too")
        return self


class PauseFields(ChannelTarget):
    minutes: Annotated[float, Number] = Field(gt=0, le=LONGEST_PAUSE / MINUTE)


# Each request is built from its fields other than the guild's id.
ACTIONS: dict[str, tuple[type[Target], Callable[..., requests.Request]]] = {
    "react": (Target, requests.React),
    "speak": (Target, requests.SpeakNow),
    "share": (Target, requests.SharePost),
    "mood": (MoodFields, requests.SetMood),
    "sleep": (Target, requests.Sleep),
    "wake": (Target, requests.Wake),
    "pause": (PauseFields, requests.Pause),
    "resume": (ChannelTarget, requests.Resume),
}


class ActionRoutes:
    def __init__(self, bot: Bot, rounds: Rounds) -> None:
        self._bot, self._rounds = bot, rounds
        self.table = [
            web.post("/autonomous/reaction", self._queue_reaction),
            web.post(f"/api/actions/{{action:{'|'.join(ACTIONS)}}}", self._act),
            web.get("/api/rounds", self._list_rounds),
            web.get("/api/rounds/{round}", self._show_round),
            web.delete("/api/rounds/{round}", self._stop_round),
        ]

    async def _queue_reaction(self, request: web.Request) -> web.Response:
        guild_id = parse(Target, await read_object(request)).guild_id
        if guild_id is None:
            self._rounds.start("react", requests.React())
            return done("Autonomous reaction queued for all servers")
        self._bot.send(self._bot.guild(guild_id).info.id, requests.React())
        return done(f"Autonomous reaction queued for server {guild_id}")

    async def _act(self, request: web.Request) -> web.Response:
        action = request.match_info["action"]
        shape, build = ACTIONS[action]
        fields = parse(shape, await read_object(request))
        arguments: dict[str, Any] = fields.model_dump(exclude={"guild_id"})
        if fields.guild_id is None:
            started = self._rounds.start(action, build(**arguments))
            return done("Queued for all servers.", HTTPStatus.ACCEPTED, round=started.view())
        answer = await self._bot.ask(self._bot.guild(fields.guild_id).info.id, build(**arguments))
        return done(answer.text, shadow=answer.shadow)

    async def _list_rounds(self, _request: web.Request) -> web.Response:
        return reply({"rounds": [each.view() for each in self._rounds]})

    async def _show_round(self, request: web.Request) -> web.Response:
        return reply({"round": self._round(request).view(in_full=True)})

    async def _stop_round(self, request: web.Request) -> web.Response:
        round_ = self._round(request)
        self._rounds.stop(round_)
        return done("Stopped.", round=round_.view())

    def _round(self, request: web.Request) -> Round:
        for each in self._rounds:
            if str(each.id) == request.match_info["round"]:
                return each
        raise ApiError(HTTPStatus.NOT_FOUND, "unknown_round", "There is no such round.")
