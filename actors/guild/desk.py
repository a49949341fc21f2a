"""What the parts of a guild's actor share. Used on that actor's thread only."""

import itertools
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import structlog

from actors.events import GuildMessage, StepDone
from actors.guild.shadow import ShadowChat
from actors.inference.jobs import Cancel, DropCache, Job, ModelQueue, Priority
from actors.ports import Chat, Place, Venue
from actors.requests import Answer, Respond
from actors.runtime.actor import Clock
from models.chat.messages import Failure, GuildInfo
from models.guild.activity import Activity
from models.guild.guild import MAX_CONVERSATIONS, Guild
from models.guild.state import GuildState
from models.recent import Recent
from models.speaking.decision import Action, Decision, Trigger
from models.work import ReplyRequest

Kind = Literal["reaction", "message"]


@dataclass(slots=True, eq=False)
class Errand:
    """A decision on its way to the model and then to the chat."""

    id: str
    decision: Decision
    place: Place
    started: float
    deadline: float
    respond: Respond | None
    job: Job | None = None
    attempt: int = 0
    delivering: bool = False


class Note(NamedTuple):
    """The last thing done or left undone in a channel, for /why."""

    time: float
    action: Action
    reason: str
    detail: str
    outcome: str


class Desk:
    def __init__(
        self,
        info: GuildInfo,
        venue: Venue,
        clock: Clock,
        tell_self: Callable[[GuildMessage], object],
        model: ModelQueue,
    ) -> None:
        self.venue, self.clock = venue, clock
        self._tell_self, self.model = tell_self, model
        self._saved = venue.store.load(info.id)
        state = GuildState.model_validate_json(self._saved) if self._saved else GuildState()
        self.guild = Guild(info, state, venue.file, clock.now())
        self.rng = random.Random(venue.seed)
        # Apart from `rng`, so that what the model says never shifts a later decision.
        self.variety = random.Random(venue.seed)
        self.log = structlog.get_logger().bind(guild_id=str(info.id))
        self.activity = Activity()
        self.notes: Recent[tuple[int, str], Note] = Recent(3 * MAX_CONVERSATIONS)
        self.cached: dict[int, str] = {}  # channels whose text the model may hold, and as what
        self._shadow = ShadowChat(venue.chat)
        self._id_prefix = f"{self.rng.getrandbits(32):08x}"
        self._serial = itertools.count(1)

    @property
    def chat(self) -> Chat:
        return self._shadow if self.guild.settings.shadow else self.venue.chat

    def place(self, channel_id: int) -> Place:
        return Place(self.guild.info.id, channel_id)

    def save(self, done: Callable[[Failure | None], object] | None = None) -> None:
        state = self.guild.state.model_dump_json(exclude_defaults=True)
        if done or state != (self._saved or "{}"):
            self._saved = state
            self.venue.store.save(self.guild.info.id, state, done)

    def new_id(self) -> str:
        return f"{self._id_prefix}-{next(self._serial)}"

    def begin(
        self,
        decision: Decision,
        seconds: float,
        respond: Respond | None,
        since: float | None = None,
    ) -> Errand:
        assert decision.channel_id is not None
        now, place = since or self.clock.now(), self.place(decision.channel_id)
        errand = Errand(self.new_id(), decision, place, now, now + seconds, respond)
        self._log_decision(decision, errand.id)
        return errand

    def stay_silent(self, decision: Decision) -> None:
        self._log_decision(decision, self.new_id())
        # A timer that finds nothing to do is not the silence that anyone asks about.
        if decision.trigger is Trigger.MESSAGE:
            self.note("silence", decision)

    def step(
        self, errand_id: str, step: Literal["history", "model", "delivery"], attempt: int = 0
    ) -> Callable[[Any], object]:
        """A callback that brings a step's outcome back into the mailbox."""
        return lambda outcome: self._tell_self(StepDone(errand_id, step, outcome, attempt))

    def ask_model(self, errand: Errand, request: ReplyRequest) -> None:
        self.cancel_job(errand)
        errand.attempt += 1
        if errand.decision.trigger is Trigger.MANUAL:
            priority = Priority.COMMAND
        else:
            priority = Priority.CHATTER if errand.decision.unprompted else Priority.DIRECT
        done = self.step(errand.id, "model", errand.attempt)
        errand.job = Job(self.guild.info.id, request, priority, errand.deadline, done)
        self.model.order(errand.job)

    def cancel_job(self, errand: Errand) -> None:
        if errand.job is not None:
            self.model.order(Cancel(errand.job))
            errand.job = None

    def cache_key(self, channel_id: int) -> str:
        return self.cached.setdefault(channel_id, f"{self.guild.info.id}/{channel_id}")

    def drop_cache(self, channel_id: int) -> None:
        if key := self.cached.pop(channel_id, None):
            self.model.order(DropCache(key))

    def succeed(self, kind: Kind, errand: Errand, outcome: str, **fields: Any) -> None:
        event = "reaction.added" if kind == "reaction" else "message.sent"
        if self.guild.settings.shadow:
            fields["shadow"] = True
            outcome += " (Shadow mode: nothing was really posted.)"
        self.log.info(event, **self._outcome_fields(errand), **fields)
        self.activity.count("reacted" if kind == "reaction" else "spoke", self.clock.moment().wall)
        self.note(kind, errand.decision, outcome)
        if errand.respond:
            errand.respond(Answer(outcome))

    def give_up(self, kind: Kind, errand: Errand, why: Failure) -> None:
        self.cancel_job(errand)
        self.report(kind, why, errand.respond, **self._outcome_fields(errand))
        self.note(kind, errand.decision, f"Nothing came of it: {why.detail}")

    def report(self, kind: Kind, why: Failure, respond: Respond | None, **fields: Any) -> None:
        """Logs why something was not done: as skipped if by choice, as failed if not."""
        fields |= {"reason": why.reason, "detail": why.detail}
        if why.code is not None:
            fields["code"] = why.code
        if why.fault:
            self.log.error(f"{kind}.failed", **fields)
        else:
            self.log.info(f"{kind}.skipped", **fields)
        if respond:
            respond(Answer.refuse(why))

    def note(self, kind: Kind | Literal["silence"], decision: Decision, outcome: str = "") -> None:
        if decision.channel_id is not None:
            note = Note(
                self.clock.now(), decision.action, decision.reason, decision.detail, outcome
            )
            self.notes.put((decision.channel_id, kind), note)

    def _log_decision(self, decision: Decision, decision_id: str) -> None:
        fields = decision_fields(decision)
        if self.venue.log_text and decision.message:
            fields["heard"] = decision.message.text
        self.log.info("decision", decision_id=decision_id, detail=decision.detail, **fields)

    def _outcome_fields(self, errand: Errand) -> dict[str, Any]:
        latency = round((self.clock.now() - errand.started) * 1000, 1)
        return {"decision_id": errand.id, "latency_ms": latency, **decision_fields(errand.decision)}


def decision_fields(decision: Decision) -> dict[str, str]:
    fields = {
        "trigger": decision.trigger,
        "action": decision.action,
        "reason": decision.reason,
    }
    if decision.channel_id is not None:
        fields["channel_id"] = str(decision.channel_id)
    if decision.message is not None:
        fields["message_id"] = str(decision.message.id)
    return fields
