"""One request sent to all servers, a few at a time."""

import asyncio
import itertools
import time
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Literal

from actors.requests import React, Request, SharePost, SpeakNow
from adapters.panel.bot import Bot
from adapters.panel.wire import ApiError

MAX_UNFINISHED_IN_LANE = 4
_FINISHED_KEPT = 10
_LATEST_OUTCOMES = 20
_SHORTEST_REST, _LONGEST_REST = 0.05, 5.0


@dataclass(eq=False)
class Lane:
    """Its rounds run one after another, so a resume never overtakes the pause before it."""

    width: int
    rests: bool  # after each server, about as long as that server took
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(eq=False)
class Round:
    id: int
    action: str
    request: Request
    lane: Lane
    total: int
    state: Literal["waiting", "running", "finished", "stopped"] = "waiting"
    counts: Counter[str] = field(default_factory=Counter)  # by refusal, or "done"
    latest: deque[dict[str, str]] = field(default_factory=lambda: deque(maxlen=_LATEST_OUTCOMES))

    @property
    def unfinished(self) -> bool:
        return self.state in ("waiting", "running")

    def view(self) -> dict[str, Any]:
        return {
            "id": str(self.id),
            "action": self.action,
            "state": self.state,
            "total": self.total,
            "answered": self.counts.total(),
            "counts": dict(self.counts.most_common()),
            "latest": list(reversed(self.latest)),
        }


class Rounds:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._tasks: dict[Round, asyncio.Task[None]] = {}
        self._ids = itertools.count(1)
        # Manual work goes first at the model, so narrow lanes are what leaves room for live chat.
        speech = Lane(width=1, rests=True)
        self._model_lanes = {React: Lane(width=2, rests=True), SpeakNow: speech, SharePost: speech}
        self._change_lane = Lane(width=32, rests=False)

    def __iter__(self) -> Iterator[Round]:
        return reversed(self._tasks)

    def start(self, action: str, request: Request) -> Round:
        """Asking again for the round that was asked for last gives that same round."""
        lane = self._model_lanes.get(type(request), self._change_lane)
        ahead = [each for each in self if each.lane is lane and each.unfinished]
        if ahead and ahead[0].request == request:
            return ahead[0]
        if len(ahead) >= MAX_UNFINISHED_IN_LANE:
            message = "Several requests for all servers are still waiting. Stop one, or wait."
            raise ApiError(HTTPStatus.TOO_MANY_REQUESTS, "busy", message)
        for old in [each for each in self if not each.unfinished][_FINISHED_KEPT:]:
            del self._tasks[old]
        started = Round(next(self._ids), action, request, lane, len(self._bot.guilds()))
        self._tasks[started] = asyncio.create_task(self._run(started))
        return started

    def stop(self, round_: Round) -> None:
        if round_.unfinished:
            round_.state = "stopped"
            self._tasks[round_].cancel()

    def stop_all(self) -> None:
        for round_ in self:
            self.stop(round_)

    async def _run(self, round_: Round) -> None:
        async with round_.lane.turn:
            guilds = [(guild.info.id, guild.info.name) for guild in self._bot.guilds()]
            round_.state, round_.total, left = "running", len(guilds), iter(guilds)
            await asyncio.gather(*(self._work(round_, left) for _ in range(round_.lane.width)))
            round_.state = "finished"

    async def _work(self, round_: Round, left: Iterator[tuple[int, str]]) -> None:
        for guild_id, name in left:
            began = time.monotonic()
            answer = await self._bot.actors.ask(guild_id, round_.request)
            reason = answer.refusal or "done"
            round_.counts[reason] += 1
            round_.latest.append(
                {"guild_id": str(guild_id), "name": name, "reason": reason, "message": answer.text}
            )
            if round_.lane.rests and round_.counts.total() + round_.lane.width <= round_.total:
                took = time.monotonic() - began
                await asyncio.sleep(min(max(took, _SHORTEST_REST), _LONGEST_REST))
