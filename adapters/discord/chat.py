"""The actors' way to Discord's REST API. Its methods are called on actor threads."""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

import aiohttp
import discord
import structlog

from actors.callbacks import Cancel, Done, Result
from actors.ports import CALLED_BACK, NO_ANSWER, Place, Use
from adapters.actor_system import ActorSystem
from adapters.discord import permissions
from adapters.discord.failures import failure_from, refusal
from adapters.discord.fetched_roles import with_roles
from adapters.discord.media import Media
from adapters.discord.traffic import CalledBackError, Traffic
from adapters.discord.translation import chat_message
from models.chat.messages import DIRECT_MESSAGES, ChatMessage, Sender
from models.pictures.picture import Picture
from models.why_not import Failure, Refusal, WhyNot

_Channel = discord.TextChannel | discord.VoiceChannel | discord.Thread | discord.PartialMessageable

_TYPING_RENEWED_AFTER = 8  # the indicator lasts 10 seconds
_UNAVAILABLE_RETRIES = (1, 3)  # discord.py retries the other 5xx itself, but not 503
_NETWORK_ERRORS = (discord.DiscordException, aiohttp.ClientError, OSError, TimeoutError)
_OFFLINE = Failure("discord_unreachable", "Discord reports that this server is down just now.")
_CANNOT_RENAME = refusal(50013, "The bot needs Change Nickname to change its own nickname.")


class DiscordChat:
    def __init__(self, actors: ActorSystem, traffic: Traffic) -> None:
        self.client: discord.AutoShardedClient  # set before each connection
        self._actors, self._traffic = actors, traffic
        self._media = Media()
        self._tasks: set[asyncio.Task[None]] = set()
        self._typing: dict[Place, asyncio.Event] = {}
        self._typing_requests: dict[Place, asyncio.Task[Any]] = {}

    def now(self) -> float:
        return self._actors.clock.now() + self._traffic.discord_ahead

    def obstacle(self, place: Place, use: Use) -> WhyNot | None:
        if place.guild_id == DIRECT_MESSAGES:
            return self._traffic.obstacle(place, use)
        guild = self.client.get_guild(place.guild_id)
        if guild is None or guild.unavailable:
            return _OFFLINE
        channel = guild.get_channel_or_thread(place.channel_id)
        if channel is None or (isinstance(channel, discord.Thread) and channel.parent is None):
            return refusal(10003, "That channel is gone, or is an archived thread.")
        if isinstance(channel, discord.Thread) and use == "send" and channel.locked:
            return refusal(160005)
        if lacking := permissions.missing(channel, [use]):
            return refusal(50013, f"The bot lacks {', '.join(lacking)} in that channel.")
        return self._traffic.obstacle(place, use)

    def react(self, place: Place, message_id: int, emoji: str, done: Done[None]) -> Cancel:
        async def request() -> None:
            await self._channel(place).get_partial_message(message_id).add_reaction(emoji)

        return self._start(place, "react", request, done)

    def send(self, place: Place, text: str, reply_to: int | None, done: Done[int]) -> Cancel:
        nonce = secrets.token_hex(8)  # one for all tries, so that Discord drops a repeat

        async def request() -> int:
            options: dict[str, Any] = {"nonce": nonce}
            if reply_to is not None and self.obstacle(place, "read") is None:
                options["reference"] = discord.MessageReference(
                    message_id=reply_to, channel_id=place.channel_id, fail_if_not_exists=False
                )
            sent: discord.Message = await self._channel(place).send(text, **options)
            return sent.id

        return self._start(place, "send", request, done)

    def history(self, place: Place, limit: int, done: Done[tuple[ChatMessage, ...]]) -> None:
        async def request() -> tuple[ChatMessage, ...]:
            messages = [each async for each in self._channel(place).history(limit=limit)]
            chat = tuple(filter(None, map(self.translate, messages)))
            if place.guild_id == DIRECT_MESSAGES:
                return _answered(chat)
            return await with_roles(self._actors, self.client.get_guild(place.guild_id), chat)

        self._start(place, "read", request, done)

    def fetch(self, place: Place, message_id: int, done: Done[ChatMessage]) -> None:
        async def request() -> ChatMessage | WhyNot:
            message = self.translate(await self._channel(place).fetch_message(message_id))
            if message is None:
                return Refusal("not_chat", "That is a notice from Discord, not chat.")
            guild = self.client.get_guild(place.guild_id)
            return (await with_roles(self._actors, guild, [message]))[0]

        self._start(place, "read", request, done)

    def picture(self, place: Place, message_id: int, picture: Picture, done: Done[bytes]) -> None:
        async def fetch_message() -> discord.Message | WhyNot:
            return self.obstacle(place, "read") or await self.attempt(
                lambda: self._channel(place).fetch_message(message_id)
            )

        async def download() -> None:
            done(await self._media.fetch(picture, fetch_message))

        self._actors.soon(lambda: self.spawn(download()))

    def delete(self, place: Place, message_id: int, done: Done[None]) -> Cancel:
        async def request() -> None:
            with suppress(discord.NotFound):  # someone else was quicker, or an earlier try
                await self._channel(place).get_partial_message(message_id).delete()

        # Deleting its own message takes no permission, even in a locked or archived thread.
        async def run() -> None:
            done(self._traffic.cooling_off() or await self.attempt(request, called_back.is_set))

        called_back = threading.Event()
        self._actors.soon(lambda: self.spawn(run()))
        return called_back.set

    def link(self, place: Place, message_id: int) -> str:
        guild = "@me" if place.guild_id == DIRECT_MESSAGES else place.guild_id
        return f"https://discord.com/channels/{guild}/{place.channel_id}/{message_id}"

    def typing(self, place: Place, active: bool) -> None:
        self._actors.soon(self._set_typing, place, active)

    def rename(self, guild_id: int, nickname: str | None, done: Done[None]) -> None:
        """discord.py refuses at once while Discord's limit has over 30 s to run. `done` is told."""

        async def request() -> WhyNot | None:
            guild = self.client.get_guild(guild_id)
            if guild is None or guild.unavailable:
                return _OFFLINE
            if not guild.me.guild_permissions.change_nickname:
                return _CANNOT_RENAME
            await guild.me.edit(nick=nickname)
            return None

        async def change() -> None:
            outcome = self._traffic.cooling_off() or await self.attempt(request)
            if isinstance(outcome, Failure):
                outcome = _CANNOT_RENAME if outcome.code == _CANNOT_RENAME.code else outcome
                log = structlog.get_logger().bind(guild_id=str(guild_id), code=outcome.code)
                log.warning("nickname.failed", reason=outcome.reason, detail=outcome.detail)
            done(outcome)

        self._actors.soon(lambda: self.spawn(change()))

    def _channel(self, place: Place) -> _Channel:
        """The cached one where there is one, since only that knows a thread's parent."""
        if place.guild_id == DIRECT_MESSAGES:
            private = discord.ChannelType.private
            return self.client.get_partial_messageable(place.channel_id, type=private)
        guild = self.client.get_guild(place.guild_id)
        channel = guild.get_channel_or_thread(place.channel_id) if guild else None
        if isinstance(channel, discord.TextChannel | discord.VoiceChannel | discord.Thread):
            return channel
        return self.client.get_partial_messageable(place.channel_id, guild_id=place.guild_id)

    def translate(self, message: discord.Message) -> ChatMessage | None:
        return chat_message(message, self._traffic.discord_ahead, self.client.user)

    def _start(
        self,
        place: Place,
        use: Use,
        request: Callable[[], Awaitable[Result | WhyNot]],
        done: Done[Result],
    ) -> Cancel:
        called_back = threading.Event()

        async def run() -> None:
            if use == "send" and (typing := self._typing_requests.get(place)):
                await asyncio.wait([typing], timeout=2)  # or the indicator outlasts the message
            if obstacle := self.obstacle(place, use):
                done(obstacle)
                return
            outcome = await self.attempt(request, called_back.is_set)
            self._traffic.note(place, use, outcome if isinstance(outcome, WhyNot) else None)
            done(outcome)

        self._actors.soon(lambda: self.spawn(run()))
        return called_back.set

    async def attempt(
        self,
        request: Callable[[], Awaitable[Result]],
        is_called_back: Callable[[], bool] = lambda: False,
    ) -> Result | WhyNot:
        """One call of discord.py, within the limits on traffic. For the event loop."""
        waits, is_retry = iter(_UNAVAILABLE_RETRIES), False
        while True:
            try:
                async with self._traffic.watching(is_called_back):
                    return await request()
            except CalledBackError as called_back:
                return NO_ANSWER if is_retry or called_back.may_have_arrived else CALLED_BACK
            except Exception as error:  # the actor is owed an outcome, whatever went wrong
                if not isinstance(error, _NETWORK_ERRORS):
                    structlog.get_logger().exception("request.crashed")
                if getattr(error, "status", None) != 503 or (wait := next(waits, None)) is None:
                    return failure_from(error)
            is_retry = True
            await asyncio.sleep(wait)

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """For the event loop."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _set_typing(self, place: Place, active: bool) -> None:
        if finished := self._typing.pop(place, None):
            finished.set()
        if active:
            self._typing[place] = asyncio.Event()
            self.spawn(self._keep_typing(place, self._typing[place]))

    async def _keep_typing(self, place: Place, finished: asyncio.Event) -> None:
        async def request() -> None:
            await self._channel(place).typing()

        while not finished.is_set():
            pending = asyncio.create_task(self.attempt(request, finished.is_set))
            self._typing_requests[place] = pending
            failure = await pending
            self._typing_requests.pop(place, None)
            if failure:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), _TYPING_RENEWED_AFTER)


def _answered(history: tuple[ChatMessage, ...]) -> tuple[ChatMessage, ...]:
    """The bot's Replies in a DM, and what they answered. The rest may have been turned away."""
    replies = {
        each.id: each.quoted.id for each in history if each.sender is Sender.SELF and each.quoted
    }
    kept = {*replies, *replies.values()}
    return tuple(each for each in history if each.id in kept)
