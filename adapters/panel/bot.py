"""The running bot, as the panel's routes see it."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus
from typing import Protocol

from actors.requests import Answer, Request
from actors.supervisor import Child
from adapters.actor_system import Core
from adapters.panel.wire import ApiError
from adapters.sandbox.server import GUILD_ID as SANDBOX_ID

MAX_UNANSWERED = 500


class Gateway(Protocol):
    invite_link: str

    def is_up(self) -> bool: ...


class Bot:
    """Without a gateway the sandbox is the one server. With one it is only the playground."""

    def __init__(self, core: Core, gateway: Gateway | None) -> None:
        self.core, self.gateway = core, gateway
        self.playground_id = str(SANDBOX_ID) if gateway else None  # kept out of lists and counts
        self._unanswered: set[asyncio.Task[Answer]] = set()

    def guilds(self) -> Mapping[int, Child]:
        guilds = self.core.supervisor.children.copy()
        if self.gateway:
            guilds.pop(SANDBOX_ID, None)
        return guilds

    def guild(self, guild_id: int | str) -> Child:
        child = self.core.supervisor.children.get(int(guild_id))
        if child is None or str(child.info.id) == self.playground_id:
            message = f"guild_id: it is not in the server {guild_id}."
            raise ApiError(HTTPStatus.NOT_FOUND, "unknown_guild", message)
        return child

    def send(self, guild_id: int, request: Request) -> asyncio.Task[Answer]:
        """A mailbox never sheds commands, so the limit on them is here."""
        if len(self._unanswered) >= MAX_UNANSWERED:
            message = f"{MAX_UNANSWERED} requests are still under way. Try again in a moment."
            raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "busy", message)
        task = asyncio.create_task(self.core.ask(guild_id, request))
        self._unanswered.add(task)
        task.add_done_callback(self._unanswered.discard)
        return task

    async def ask(self, guild_id: int, request: Request) -> Answer:
        answer = await self.send(guild_id, request)
        if answer.refusal:
            raise ApiError.refused(answer)
        return answer
