"""Records what a guild's actor decided and what came of it: for subscribers, /why and the chart."""

import itertools
from typing import Literal, NamedTuple

from actors.guild.context import GuildContext
from actors.guild.stats import Stats
from actors.outcomes import Decided, GuildOutcome, NotDone, Outcome, Posted, Reacted
from actors.requests import Answer, Respond
from models.chat.consent import IGNORED, OPTED_OUT
from models.chat.messages import ChatMessage
from models.emoji.ranking import Candidate
from models.guild.activity import Activity
from models.guild.guild import MAX_CONVERSATIONS
from models.recent import Recent
from models.speaking.decision import Action, Decision, Trigger
from models.why_not import WhyNot

LastKind = Literal["silence", "message", "reaction"]

_UNREAD = "The message was from a member whose messages the bot does not read."


class Attempt(NamedTuple):
    """A decision to react or to speak, until it has an outcome."""

    id: str
    decision: Decision
    started: float
    respond: Respond | None


class LastDecision(NamedTuple):
    """The last thing done or left undone in a channel, for /why."""

    time: float
    detail: str  # of the decision
    why_not: WhyNot | None  # if nothing came of it


class Outcomes:
    def __init__(self, context: GuildContext) -> None:
        self.activity, self.stats = Activity(), Stats(context)
        self.last: Recent[tuple[int, LastKind], LastDecision] = Recent(3 * MAX_CONVERSATIONS)
        self._context = context
        self._id_prefix = f"{context.rng.getrandbits(32):08x}"
        self._serial = itertools.count(1)

    def publish(self, outcome: Outcome) -> None:
        context, ports = self._context, self._context.ports
        wall = context.clock.moment().wall
        ports.publish(GuildOutcome(context.guild.info.id, ports.kind, wall, outcome))

    def begin(self, decision: Decision, started: float, respond: Respond | None) -> Attempt:
        decision = self._with_parent(decision)
        return Attempt(self._decided(decision), decision, started, respond)

    def stay_silent(self, decision: Decision) -> None:
        self._decided(self._with_parent(decision))
        # A timer that finds nothing to do is not the silence that anyone asks about.
        if decision.trigger is Trigger.MESSAGE:
            self._keep_for_why(decision)

    def leave_unread(self, message: ChatMessage, why: WhyNot) -> None:
        """A silence for a message that was meant for the bot. It tells nothing of who or what."""
        bare = ChatMessage(
            message.id, message.channel_id, 0, "", "", message.time, parent_id=message.parent_id
        )
        decision = Decision(
            Trigger.MESSAGE,
            Action.NONE,
            why.reason,
            why.detail,
            bare.channel_id,
            bare,
            addressed=True,
        )
        self._decided(self._with_parent(decision))
        # Any member can ask /why, and whether another has opted out is not their business.
        self._keep_for_why(
            decision._replace(detail=_UNREAD) if why in (OPTED_OUT, IGNORED) else decision
        )

    def decline(self, decision: Decision, why: WhyNot, respond: Respond | None) -> None:
        """For a reaction or a message that is not even begun."""
        self.publish(NotDone(self._with_parent(decision), why))
        self._keep_for_why(decision, why)
        if respond:
            respond(Answer.refuse(why))

    def give_up(self, attempt: Attempt, why: WhyNot) -> None:
        self.publish(NotDone(attempt.decision, why, attempt.id, self._seconds(attempt)))
        self._keep_for_why(attempt.decision, why)
        if attempt.respond:
            attempt.respond(Answer.refuse(why))

    def reacted(self, attempt: Attempt, emoji: str, candidates: tuple[Candidate, ...]) -> None:
        seconds, shadow = self._seconds(attempt), self._context.guild.settings.shadow
        self.publish(Reacted(attempt.id, attempt.decision, seconds, emoji, candidates, shadow))
        self.activity.count("reacted", self._context.clock.moment().wall)
        self.stats.count(
            "reactions", attempt.decision.parent_id or attempt.decision.channel_id or 0
        )
        name, _, custom_id = emoji.partition(":")
        self._succeed(attempt, f"Reacted with {f':{name}:' if custom_id else name} to a message.")

    def posted(self, attempt: Attempt, sent_id: int, text: str) -> None:
        seconds, shadow = self._seconds(attempt), self._context.guild.settings.shadow
        self.publish(Posted(attempt.id, attempt.decision, seconds, sent_id, text, shadow))
        self.activity.count("spoke", self._context.clock.moment().wall)
        self.stats.on_posted(attempt.decision, sent_id)
        if member_id := attempt.decision.member_id:
            self._context.guild.spoken_to.put(sent_id, (member_id, attempt.started))
        self._succeed(attempt, "Posted a message.")

    def _with_parent(self, decision: Decision) -> Decision:
        if decision.message:
            parent_id = decision.message.parent_id
        else:
            parent_id = self._context.guild.parent_of(decision.channel_id or 0)
        return decision._replace(parent_id=parent_id) if parent_id else decision

    def _decided(self, decision: Decision) -> str:
        decision_id = f"{self._id_prefix}-{next(self._serial)}"
        self.publish(Decided(decision_id, decision))
        return decision_id

    def _succeed(self, attempt: Attempt, text: str) -> None:
        if shadow := self._context.guild.settings.shadow:
            text += " (Shadow mode: nothing was really posted.)"
        self._keep_for_why(attempt.decision)
        if attempt.respond:
            attempt.respond(Answer(text, shadow=shadow))

    def _seconds(self, attempt: Attempt) -> float:
        return self._context.clock.now() - attempt.started

    def _keep_for_why(self, decision: Decision, why_not: WhyNot | None = None) -> None:
        if decision.channel_id is None:
            return
        kinds: dict[Action, LastKind] = {Action.NONE: "silence", Action.REACT: "reaction"}
        now = self._context.clock.now()
        last = LastDecision(now, decision.detail, why_not)
        self.last.put((decision.channel_id, kinds.get(decision.action, "message")), last)
