"""How the gateway, the model and the actors are doing."""

from collections import Counter
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Literal, get_args

from aiohttp import web

from actors.guilds import ActorHealth
from actors.inference.port import ModelDied, ModelReady
from adapters.panel.access import OPEN_PATH
from adapters.panel.bot import Bot
from adapters.panel.wire import reply
from models.guild.moods import WAKING


@dataclass(frozen=True, slots=True)
class Health:
    status: Literal["ok", "degraded", "down"]
    gateway: Literal["up", "down", "none"]
    model: Literal["ready", "loading", "down"]
    actors: dict[str, int]  # guilds, by their actor's health


def health_of(bot: Bot) -> Health:
    """One guild in trouble is only "degraded": restarting the process would cost all others."""
    state, counts = bot.actors.model_state, Counter(bot.healths().values())
    connected = bot.gateway is None or bot.gateway.is_up()
    ready = isinstance(state, ModelReady) and not any(
        host.has_crashed for host in bot.actors.models.hosts
    )
    troubled = counts["running"] < counts.total()
    return Health(
        status="down" if not (connected and ready) else "degraded" if troubled else "ok",
        gateway="none" if bot.gateway is None else "up" if connected else "down",
        model="ready" if ready else "loading" if state is None else "down",
        actors={health: counts[health] for health in get_args(ActorHealth)},
    )


class HealthRoutes:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.table = [web.get(OPEN_PATH, self._check), web.get("/api/overview", self._overview)]

    async def _check(self, _request: web.Request) -> web.Response:
        health = health_of(self._bot)
        down = health.status == "down"
        return reply(health, HTTPStatus.SERVICE_UNAVAILABLE if down else HTTPStatus.OK)

    async def _overview(self, _request: web.Request) -> web.Response:
        state = self._bot.actors.model_state
        more = {
            "model_name": state.name if isinstance(state, ModelReady) else None,
            "model_error": state.reason if isinstance(state, ModelDied) else None,
            "moods": {mood.name: mood.emoji for mood in WAKING},
        }
        return reply(asdict(health_of(self._bot)) | more)
