"""The actors' way to Discord's REST API. Its methods are called on actor threads."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import aiohttp
import discord
import structlog

from actors.ports import Place, Use
from adapters.actor_system import Core
from adapters.discord import permissions
from adapters.discord.failures import failure_from, refusal
from adapters.discord.payloads import Payload, chat_message
from adapters.discord.traffic import Traffic
from models.chat.messages import ChatMessage, Failure

Outcome = TypeVar("Outcome")

_TYPING_RENEWED_AFTER = 8  # the indicator lasts 10 seconds
_UNAVAILABLE_RETRIES = (1, 3)  # discord.py retries the other 5xx itself, but not 503
_NETWORK_ERRORS = (discord.DiscordException, aiohttp.ClientError, OSError, TimeoutError)
_OFFLINE = Failure("discord_unreachable", "That server is unavailable just now.", fault=True)


class DiscordChat:
    """No request is ever cancelled: one cancelled in a global 429 wait hangs all later ones."""

    def __init__(self, core: Core, traffic: Traffic) -> None:
        self.client: discord.Client  # set before each connection
        self._core, self._traffic = core, traffic
        self._tasks: set[asyncio.Task[None]] = set()
        self._typing: dict[Place, asyncio.Event] = {}
        self._typing_requests: dict[Place, asyncio.Task[Any]] = {}

    def obstacle(self, place: Place, use: Use) -> Failure | None:
        guild = self.client.get_guild(place.guild_id)
        if guild is None or guild.unavailable:
            return _OFFLINE
        channel = guild.get_channel_or_thread(place.channel_id)
        if channel is None or (isinstance(channel, discord.Thread) and channel.parent is None):
            return refusal(10003, "That channel is gone, or is an archived thread.")
        if isinstance(channel, discord.Thread) and use != "read" and channel.locked:
            return refusal(160005)
        if lacking := permissions.missing(channel, [use]):
            return refusal(50013, f"It lacks {', '.join(lacking)} in that channel.")
        return self._traffic.obstacle(place, use)

    def react(
        self, place: Place, message_id: int, emoji: str, done: Callable[[Failure | None], object]
    ) -> None:
        async def request() -> None:
            await self.client.http.add_reaction(place.channel_id, message_id, emoji)

        self._start(place, "react", request, done)

    def send(
        self, place: Place, text: str, reply_to: int | None, done: Callable[[int | Failure], object]
    ) -> None:
        nonce = secrets.token_hex(8)  # one for all tries, so that Discord drops a repeat

        async def request() -> int:
            if typing := self._typing_requests.get(place):  # or the indicator outlasts the message
                await asyncio.wait([typing], timeout=2)
            options: dict[str, Any] = {"nonce": nonce}
            if reply_to is not None and self.obstacle(place, "read") is None:
                options["reference"] = discord.MessageReference(
                    message_id=reply_to, channel_id=place.channel_id, fail_if_not_exists=False
                )
            channel = self.client.get_partial_messageable(place.channel_id, guild_id=place.guild_id)
            sent: discord.Message = await channel.send(text, **options)
            return sent.id

        self._start(place, "send", request, done)

    def history(
        self, place: Place, limit: int, done: Callable[[tuple[ChatMessage, ...] | Failure], object]
    ) -> None:
        async def request() -> tuple[ChatMessage, ...]:
            return self._chat_in(place, await self.client.http.logs_from(place.channel_id, limit))

        self._start(place, "read", request, done)

    def fetch(
        self, place: Place, message_id: int, done: Callable[[tuple[ChatMessage] | Failure], object]
    ) -> None:
        async def request() -> tuple[ChatMessage] | Failure:
            payload = await self.client.http.get_message(place.channel_id, message_id)
            found = self._chat_in(place, [payload])
            return (found[0],) if found else Failure("not_chat", "That is a system message.")

        self._start(place, "read", request, done)

    def link(self, place: Place, message_id: int) -> str:
        return f"https://discord.com/channels/{place.guild_id}/{place.channel_id}/{message_id}"

    def typing(self, place: Place, active: bool) -> None:
        self._core.soon(self._set_typing, place, active)

    def rename(self, guild_id: int, nickname: str | None) -> None:
        async def change() -> None:
            outcome = await self._attempt(
                lambda: self.client.http.edit_my_member(guild_id, nick=nickname)
            )
            if isinstance(outcome, Failure):
                detail = f"{outcome.detail} The mood in its nickname needs Change Nickname."
                log = structlog.get_logger().bind(guild_id=str(guild_id), code=outcome.code)
                log.warning("nickname.failed", reason=outcome.reason, detail=detail)

        self._core.soon(lambda: self._spawn(change()))

    def _chat_in(self, place: Place, payloads: list[Payload]) -> tuple[ChatMessage, ...]:
        guild, ahead = self.client.get_guild(place.guild_id), self._traffic.discord_ahead
        messages = (chat_message(each, guild, ahead) for each in payloads) if guild else ()
        return tuple(filter(None, messages))

    def _start(
        self,
        place: Place,
        use: Use,
        request: Callable[[], Awaitable[Outcome]],
        done: Callable[[Outcome | Failure], object],
    ) -> None:
        async def run() -> None:
            if obstacle := self.obstacle(place, use):
                done(obstacle)
                return
            outcome = await self._attempt(request)
            self._traffic.note(place, use, outcome if isinstance(outcome, Failure) else None)
            done(outcome)

        self._core.soon(lambda: self._spawn(run()))

    async def _attempt(self, request: Callable[[], Awaitable[Outcome]]) -> Outcome | Failure:
        waits = iter(_UNAVAILABLE_RETRIES)
        while True:
            await self._traffic.turn()
            try:
                return await request()
            except Exception as error:  # the actor is owed an outcome, whatever went wrong
                if not isinstance(error, _NETWORK_ERRORS):
                    structlog.get_logger().exception("request.crashed")
                if getattr(error, "status", None) != 503 or (wait := next(waits, None)) is None:
                    return failure_from(error)
            await asyncio.sleep(wait)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _set_typing(self, place: Place, active: bool) -> None:
        if finished := self._typing.pop(place, None):
            finished.set()
        if active:
            self._typing[place] = asyncio.Event()
            self._spawn(self._keep_typing(place, self._typing[place]))

    async def _keep_typing(self, place: Place, finished: asyncio.Event) -> None:
        async def request() -> None:
            if not finished.is_set():
                await self.client.http.send_typing(place.channel_id)

        while not finished.is_set():
            pending = self._typing_requests[place] = asyncio.create_task(self._attempt(request))
            failure = await pending
            self._typing_requests.pop(place, None)
            if failure:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), _TYPING_RENEWED_AFTER)
