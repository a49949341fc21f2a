"""The running bot, as the panel's routes see it."""

import asyncio
from http import HTTPStatus
from typing import Any, Protocol

from actors.guilds import ActorHealth, GuildSummary
from actors.outcomes import GuildKind
from actors.requests import Answer, GetSettings, Request
from adapters.actor_system import ActorSystem
from adapters.panel.server_names import ServerNames
from adapters.panel.wire import ApiError

MAX_UNANSWERED = 500
_LISTED = (GuildKind.DISCORD, GuildKind.SANDBOX)  # never the guild that holds direct messages


class Gateway(Protocol):
    invite_link: str

    def is_up(self) -> bool: ...

    def reaches(self, guild_id: int) -> bool: ...


class Bot:
    """Without a gateway the sandbox is the one server. With one it is only the playground."""

    def __init__(self, actors: ActorSystem, gateway: Gateway | None) -> None:
        self.actors, self.gateway = actors, gateway
        self._unanswered: set[asyncio.Task[Answer]] = set()
        self._names: ServerNames | None = None
        self._names_at = 0

    def guilds(self) -> list[GuildSummary]:
        return self.actors.guilds.summaries(*_LISTED)

    def healths(self) -> dict[int, ActorHealth]:
        return self.actors.guilds.healths(*_LISTED)

    def names(self) -> ServerNames:
        """Kept until a server changes, since every view asks for them."""
        changes = self.actors.guilds.changes
        if self._names is None or self._names_at != changes:
            self._names, self._names_at = ServerNames(self.guilds()), changes
        return self._names

    def guild(self, guild_id: int | str, playground_too: bool = False) -> GuildSummary:
        guild = self.actors.guilds.summary(int(guild_id))
        kinds = (*_LISTED, GuildKind.PLAYGROUND) if playground_too else _LISTED
        if guild is None or guild.kind not in kinds:
            message = f"guild_id: the bot is not in the server {guild_id}."
            raise ApiError(HTTPStatus.NOT_FOUND, "unknown_guild", message)
        return guild

    def send(self, guild_id: int, request: Request) -> asyncio.Task[Answer]:
        """A mailbox never sheds commands, so the limit on them is here."""
        if len(self._unanswered) >= MAX_UNANSWERED:
            message = f"{MAX_UNANSWERED} requests are still under way. Try again in a moment."
            raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "busy", message)
        task = asyncio.create_task(self.actors.ask(guild_id, request))
        self._unanswered.add(task)
        task.add_done_callback(self._unanswered.discard)
        return task

    async def ask(self, guild_id: int, request: Request) -> Answer:
        answer = await self.send(guild_id, request)
        if answer.refusal:
            raise ApiError.refused(answer)
        return answer

    async def setting_values(self, guild_id: int) -> dict[str, Any]:
        return {view.key: view.value for view in (await self.ask(guild_id, GetSettings())).settings}
