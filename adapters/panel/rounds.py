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
from adapters.panel.decision_words import rule_name
from adapters.panel.wire import ApiError

MAX_UNFINISHED_IN_LANE = 4
_FINISHED_KEPT = 10
_LATEST_OUTCOMES = 20
_NAMED_FOR_EACH_REASON = 20  # in the list of rounds; one round by itself names every server
_SHORTEST_REST, _LONGEST_REST = 0.05, 5.0


@dataclass(eq=False)
class Lane:
    """Its rounds run one after another, so a resume never overtakes the pause before it."""

    width: int
    rests: bool  # after each server, about as long as that server took
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


@dataclass(frozen=True, slots=True)
class Result:
    guild_id: str
    name: str
    reason: str  # "done", "shadow" or why not
    message: str


@dataclass(eq=False)
class Round:
    id: int
    action: str
    request: Request
    lane: Lane
    total: int
    state: Literal["waiting", "running", "finished", "stopped"] = "waiting"
    under_way: int = 0  # servers that were asked and have not answered yet
    done: int = 0
    not_done: dict[str, list[Result]] = field(default_factory=dict)  # by reason
    latest: deque[Result] = field(default_factory=lambda: deque(maxlen=_LATEST_OUTCOMES))

    @property
    def unfinished(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def answered(self) -> int:
        return self.done + sum(map(len, self.not_done.values()))

    def record(self, result: Result) -> None:
        self.latest.append(result)
        if result.reason == "done":
            self.done += 1
        else:
            self.not_done.setdefault(result.reason, []).append(result)

    def view(self, in_full: bool = False) -> dict[str, Any]:
        counts = Counter({reason: len(each) for reason, each in self.not_done.items()})
        named = None if in_full else _NAMED_FOR_EACH_REASON
        return {
            "id": str(self.id),
            "action": self.action,
            "state": self.state,
            "total": self.total,
            "answered": self.answered,
            "under_way": self.under_way,
            "counts": dict((counts + Counter(done=self.done)).most_common()),
            "rules": {reason: rule_name(reason) for reason in self.not_done},
            "latest": list(reversed(self.latest)),
            "not_done": {reason: each[:named] for reason, each in self.not_done.items()},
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
        for old in [each for each in self if self._tasks[each].done()][_FINISHED_KEPT:]:
            del self._tasks[old]
        started = Round(next(self._ids), action, request, lane, len(self._bot.guilds()))
        self._tasks[started] = asyncio.create_task(self._run(started))
        return started

    def stop(self, round_: Round) -> None:
        """No further server is asked. One that was cannot be called back, so it is counted."""
        if round_.unfinished:
            round_.state = "stopped"

    def cancel_all(self) -> None:
        for task in self._tasks.values():
            task.cancel()

    async def _run(self, round_: Round) -> None:
        async with round_.lane.turn:
            if round_.state == "waiting":
                labels = self._bot.names().labels
                round_.state, round_.total, left = "running", len(labels), iter(labels.items())
                await asyncio.gather(*(self._work(round_, left) for _ in range(round_.lane.width)))
            if round_.unfinished:
                round_.state = "finished"

    async def _work(self, round_: Round, left: Iterator[tuple[int, str]]) -> None:
        for guild_id, name in left:
            if not round_.unfinished:
                return
            began = time.monotonic()
            round_.under_way += 1
            answer = await self._bot.actors.ask(guild_id, round_.request)
            round_.under_way -= 1
            reason = answer.refusal or ("shadow" if answer.shadow else "done")
            round_.record(Result(str(guild_id), name, reason, answer.text))
            more_to_come = round_.unfinished and round_.answered + round_.lane.width <= round_.total
            if round_.lane.rests and more_to_come:
                took = time.monotonic() - began
                await asyncio.sleep(min(max(took, _SHORTEST_REST), _LONGEST_REST))
