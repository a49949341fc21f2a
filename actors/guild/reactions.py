"""A reaction, from the decision to the emoji on the message."""

from collections.abc import Callable
from dataclasses import dataclass

from actors.events import StepDone
from actors.guild.desk import Desk, Errand, decision_fields
from actors.inference.jobs import TOO_LATE
from actors.requests import Respond
from models.chat.messages import ChatMessage, Failure
from models.emoji.choice import FALLBACK
from models.emoji.policy import against_reaction, pick_request, settle_on
from models.recent import Recent
from models.speaking.decision import Action, Decision, Trigger
from models.work import Ranking

SECONDS_TO_REACT = 60
MAX_UNDER_WAY = 32
_REMEMBERED_MESSAGES = 200

_BUSY = Failure("busy", "It already had all the reactions under way that it can keep up with.")
LOST_ROLL = Failure("roll", "It reacts to a share of messages by chance, and not this time.")


@dataclass(slots=True)
class _Reaction:
    errand: Errand
    message: ChatMessage
    ranking: Ranking | None = None
    emoji: str = ""


class Reactions:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.under_way: dict[str, _Reaction] = {}
        self._taken: Recent[int, None] = Recent(_REMEMBERED_MESSAGES)
        self._blockers: Recent[int, None] = Recent(100)
        self._refused: frozenset[str] = frozenset()

    def objection(self, message: ChatMessage) -> Failure | None:
        return against_reaction(self._desk.guild, message, self._taken, self._blockers)

    def on_message(self, message: ChatMessage, hold: Failure | None) -> None:
        chance = self._desk.guild.settings.reaction_probability
        why_not = hold or self.objection(message)
        if why_not is None and self._desk.rng.random() >= chance:
            why_not = LOST_ROLL
        detail = f"It reacts to {chance:.0%} of new messages."
        self.react(message, Trigger.MESSAGE, "live", detail, why_not=why_not)

    def react(
        self,
        message: ChatMessage,
        trigger: Trigger,
        reason: str,
        detail: str,
        respond: Respond | None = None,
        why_not: Failure | None = None,
    ) -> None:
        desk = self._desk
        decision = Decision(trigger, Action.REACT, reason, detail, message.channel_id, message)
        if why_not is None and trigger is not Trigger.MANUAL and self._has_its_share():
            why_not = _BUSY
        if why_not := why_not or desk.chat.obstacle(desk.place(message.channel_id), "react"):
            desk.report("reaction", why_not, respond, **decision_fields(decision))
            desk.note("reaction", decision, f"No reaction: {why_not.detail}")
            return
        errand = desk.begin(decision, SECONDS_TO_REACT, respond)
        self._taken.put(message.id, None)
        self.under_way[errand.id] = _Reaction(errand, message)
        desk.ask_model(errand, pick_request(desk.guild, message.text, self._refused))

    def on_step(self, done: StepDone) -> None:
        reaction, outcome = self.under_way[done.errand_id], done.outcome
        if done.step == "model":
            reaction.errand.job = None
        if isinstance(outcome, Ranking):
            reaction.ranking = outcome
        elif isinstance(outcome, Failure):
            self._on_failure(reaction, outcome)
        else:
            self._on_added(reaction)
        self._deliver_next(reaction.message.channel_id)

    def drop(self, why: Callable[[Errand], Failure | None]) -> None:
        for reaction in list(self.under_way.values()):
            if failure := why(reaction.errand):
                self._give_up(reaction, failure)

    def _has_its_share(self) -> bool:
        """The share shrinks as the model's queue fills, so the quietest guilds are shed last."""
        return len(self.under_way) >= MAX_UNDER_WAY * self._desk.model.room()

    def _deliver_next(self, channel_id: int) -> None:
        """One at a time: Discord takes four a second, and what waits here can still be dropped."""
        here = [each for each in self.under_way.values() if each.message.channel_id == channel_id]
        if any(reaction.errand.delivering for reaction in here):
            return
        for reaction in sorted(here, key=lambda each: each.errand.respond is None):
            if reaction.ranking is not None and self._deliver(reaction, reaction.ranking):
                return

    def _deliver(self, reaction: _Reaction, ranking: Ranking) -> bool:
        desk, errand, message = self._desk, reaction.errand, reaction.message
        moment = desk.clock.moment()
        recent = desk.guild.conversation(message.channel_id, message.parent_id).recent_emoji
        choice = (
            desk.guild.hold(moment)
            or (TOO_LATE if moment.now > errand.deadline else None)
            or settle_on(ranking, desk.guild.settings, recent, desk.variety, bool(errand.respond))
        )
        if isinstance(choice, Failure):
            self._give_up(reaction, choice)
            return False
        reaction.emoji = choice
        recent.append(choice)
        errand.delivering = True
        desk.chat.react(errand.place, message.id, reaction.emoji, desk.step(errand.id, "delivery"))
        return True

    def _on_added(self, reaction: _Reaction) -> None:
        del self.under_way[reaction.errand.id]
        candidates = reaction.ranking.candidates if reaction.ranking else ()
        name, _, custom_id = reaction.emoji.partition(":")
        self._desk.succeed(
            "reaction",
            reaction.errand,
            f"Reacted with {f':{name}:' if custom_id else name} to a message.",
            emoji=reaction.emoji,
            candidates=[[each.emoji, round(each.score, 3)] for each in candidates],
        )

    def _on_failure(self, reaction: _Reaction, failure: Failure) -> None:
        reaction.errand.delivering = False
        if failure.reason == "reaction_blocked":
            self._blockers.put(reaction.message.author_id, None)
        if failure.reason == "unknown_emoji" and reaction.emoji != FALLBACK:
            self._desk.log.warning("emoji.refused", emoji=reaction.emoji, code=failure.code)
            self._refused |= {reaction.emoji}
            reaction.ranking = Ranking((), sure=True)  # which is the fallback's turn
        else:
            self._give_up(reaction, failure)

    def _give_up(self, reaction: _Reaction, why: Failure) -> None:
        del self.under_way[reaction.errand.id]
        # If the request did get through after all, the message's own reactions will show it.
        self._taken.pop(reaction.message.id, None)
        self._desk.give_up("reaction", reaction.errand, why)
