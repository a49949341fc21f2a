"""Whether someone who sends a DM is a member of one of the bot's servers.

The bot has no member lists, so it asks Discord about one server at a time: the one that the person
last wrote in, one that they give a link to, and then the largest few.
"""

import asyncio
import heapq
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import discord

from actors.callbacks import Result
from actors.runtime.actor import Clock
from adapters.discord.chat import DiscordChat
from adapters.discord.traffic import Traffic
from models.moment import MINUTE
from models.recent import Recent
from models.why_not import WhyNot

SERVERS_SEARCHED = 20
REQUESTS_PER_SECOND = 5
REMEMBERED_FOR = 10 * MINUTE
_MAX_VERDICTS = 5000
_MAX_LEADS = 20_000
_ONE_PAGE = 200


class _Verdict(NamedTuple):
    guild_id: int | None  # None if they were found in no server
    time: float


class _UnansweredError(Exception):
    def __init__(self, why: WhyNot) -> None:
        self.why = why


class Membership:
    """For the event loop."""

    def __init__(self, chat: DiscordChat, traffic: Traffic, clock: Clock) -> None:
        self._chat, self._traffic, self._clock = chat, traffic, clock
        self._verdicts: Recent[int, _Verdict] = Recent(_MAX_VERDICTS)
        self._leads: Recent[int, int] = Recent(_MAX_LEADS)  # where each was last seen
        self._next_turn = 0.0
        self._listed: list[discord.Guild] = []
        self._listed_at = -math.inf

    def note_seen(self, user_id: int, guild_id: int) -> None:
        self._leads.put(user_id, guild_id)
        if (verdict := self._verdicts.get(user_id)) and verdict.guild_id is None:
            del self._verdicts[user_id]

    def note_removed(self, guild_id: int) -> None:
        self._verdicts.remove_where(lambda verdict: verdict.guild_id == guild_id)

    def has_lead(self, user_id: int) -> bool:
        return user_id in self._leads

    def known(self, user_id: int) -> bool | None:
        now = self._clock.now()
        self._verdicts.remove_oldest_while(lambda verdict: now - verdict.time > REMEMBERED_FOR)
        verdict = self._verdicts.get(user_id)
        return None if verdict is None else verdict.guild_id is not None

    async def check(self, user_id: int, linked_guild_id: int | None) -> bool | WhyNot:
        """If Discord does not answer, nothing is remembered."""
        try:
            found = await self._find(user_id, linked_guild_id)
        except _UnansweredError as error:
            return error.why
        self._verdicts.put(user_id, _Verdict(found, self._clock.now()))
        if found is None:
            self._leads.pop(user_id, None)
        else:
            self._leads.put(user_id, found)
        return found is not None

    async def _find(self, user_id: int, linked_guild_id: int | None) -> int | None:
        asked: set[int] = set()
        async for guild in self._likely_servers(user_id, linked_guild_id):
            if guild.id not in asked and not guild.unavailable:
                asked.add(guild.id)
                if await self._ask(partial(_has_member, guild, user_id)):
                    return guild.id
        return None

    async def _likely_servers(
        self, user_id: int, linked_guild_id: int | None
    ) -> AsyncIterator[discord.Guild]:
        for guild_id in filter(None, (self._leads.get(user_id), linked_guild_id)):
            if guild := await self._server(guild_id):
                yield guild
        if self.known(user_id) is None:  # or the largest have just been searched
            servers = [*self._chat.client.guilds, *await self._on_other_shards()]
            for guild in heapq.nlargest(SERVERS_SEARCHED, servers, key=_size):
                yield guild

    async def _server(self, guild_id: int) -> discord.Guild | None:
        guild = self._chat.client.get_guild(guild_id)
        if guild or not self._has_other_shards():
            return guild
        # Fetching a server that the bot is not in could count towards Discord's ban.
        listed = await self._ask(partial(self._list, after=guild_id - 1, limit=1))
        return discord.utils.get(listed, id=guild_id)

    async def _on_other_shards(self) -> list[discord.Guild]:
        if self._has_other_shards() and self._clock.now() - self._listed_at > REMEMBERED_FOR:
            listed = await self._ask(partial(self._list, after=0, limit=_ONE_PAGE))
            others = (each for each in listed if not self._chat.client.get_guild(each.id))
            self._listed = heapq.nlargest(SERVERS_SEARCHED, others, key=_size)
            self._listed_at = self._clock.now()
        return self._listed

    def _has_other_shards(self) -> bool:
        """Those of other processes."""
        client = self._chat.client
        return len(client.shard_ids or ()) < client.shard_count

    async def _list(self, after: int, limit: int) -> list[discord.Guild]:
        listing = self._chat.client.fetch_guilds(limit=limit, after=discord.Object(after))
        return [guild async for guild in listing]

    async def _ask(self, request: Callable[[], Awaitable[Result]]) -> Result:
        """Checks take turns request by request, so a long search holds up no short one."""
        now = self._clock.now()
        turn = max(self._next_turn, now)
        self._next_turn = turn + 1 / REQUESTS_PER_SECOND
        await asyncio.sleep(turn - now)
        if cooling_off := self._traffic.cooling_off():
            raise _UnansweredError(cooling_off)
        answer = await self._chat.attempt(request)
        if isinstance(answer, WhyNot):
            raise _UnansweredError(answer)
        return answer


async def _has_member(guild: discord.Guild, user_id: int) -> bool:
    with suppress(discord.NotFound, discord.Forbidden):
        await guild.fetch_member(user_id)
        return True
    return False


def _size(guild: discord.Guild) -> int:
    return guild.member_count or guild.approximate_member_count or 0
