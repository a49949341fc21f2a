"""A reaction, from the decision to the emoji on the message."""

from collections.abc import Callable
from dataclasses import dataclass

from actors.events import StepDone
from actors.guild.custom_emoji import CustomEmoji
from actors.guild.desk import Desk, Errand, decision_fields
from actors.guild.readings import Read
from actors.inference.jobs import TOO_LATE
from actors.requests import Respond
from models.chat.messages import ChatMessage, Failure
from models.emoji.chance import ReactionShare, appeal
from models.emoji.choice import FALLBACK
from models.emoji.policy import against_content, against_reaction, settle_on
from models.emoji.ranking import Ranking, rank
from models.reading.reading import Reading
from models.recent import Recent
from models.speaking.decision import Action, Decision, Trigger

SECONDS_TO_REACT = 60
MAX_UNDER_WAY = 32
_REMEMBERED_MESSAGES = 200

_BUSY = Failure("busy", "It already had all the reactions under way that it can keep up with.")
LOST_ROLL = Failure("roll", "It reacts to a share of messages, and this was not one of them.")


@dataclass(slots=True)
class _Reaction:
    errand: Errand
    message: ChatMessage
    ranking: Ranking
    emoji: str = ""


class Reactions:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.under_way: dict[str, _Reaction] = {}
        self.custom = CustomEmoji(desk)
        self._share = ReactionShare()
        self._taken: Recent[int, None] = Recent(_REMEMBERED_MESSAGES)
        self._blockers: Recent[int, None] = Recent(100)
        self._refused: frozenset[str] = frozenset()

    def objection(self, message: ChatMessage) -> Failure | None:
        return against_reaction(self._desk.guild, message, self._taken, self._blockers)

    def rank(self, reading: Reading) -> Ranking:
        banned = self._refused.union(self._desk.guild.settings.banned_emoji)
        return rank(reading, banned, self.custom.meanings())

    def on_message(self, read: Read) -> None:
        desk, message = self._desk, read.message
        share, ranking = desk.guild.settings.reaction_probability, self.rank(read.reading)
        why_not = desk.guild.hold(desk.clock.moment()) or self.objection(message)
        if why_not is None and not read.withdrawn:
            conversation = desk.guild.conversation(message.channel_id, message.parent_id)
            streak, dice = conversation.reaction_streak, desk.rng.random()
            won = self._share.roll(share, appeal(read.reading, ranking), streak, dice)
            conversation.reaction_streak = streak + 1 if won else 0
            why_not = None if won else against_content(read.reading) or LOST_ROLL
        detail = f"It reacts to {share:.0%} of new messages, those that most call for it."
        self.react(read, ranking, Trigger.MESSAGE, "live", detail, why_not=why_not)

    def react(
        self,
        read: Read,
        ranking: Ranking,
        trigger: Trigger,
        reason: str,
        detail: str,
        respond: Respond | None = None,
        why_not: Failure | None = None,
    ) -> None:
        desk, message = self._desk, read.message
        decision = Decision(trigger, Action.REACT, reason, detail, message.channel_id, message)
        full = trigger is not Trigger.MANUAL and len(self.under_way) >= MAX_UNDER_WAY
        why_not = (
            why_not or read.failure or against_content(read.reading) or (_BUSY if full else None)
        )
        if why_not := why_not or desk.chat.obstacle(desk.place(message.channel_id), "react"):
            desk.report("reaction", why_not, respond, **decision_fields(decision))
            desk.note("reaction", decision, f"No reaction: {why_not.detail}")
            return
        errand = desk.begin(decision, SECONDS_TO_REACT, respond, read.asked_at)
        self._taken.put(message.id, None)
        self.under_way[errand.id] = _Reaction(errand, message, ranking)
        self._deliver_next(message.channel_id)
        self.custom.read_more()

    def on_step(self, done: StepDone) -> None:
        reaction = self.under_way[done.errand_id]
        if isinstance(done.outcome, Failure):
            self._on_failure(reaction, done.outcome)
        else:
            self._on_added(reaction)
        self._deliver_next(reaction.message.channel_id)

    def drop(self, why: Callable[[Errand], Failure | None]) -> None:
        for reaction in list(self.under_way.values()):
            if failure := why(reaction.errand):
                self._give_up(reaction, failure)

    def _deliver_next(self, channel_id: int) -> None:
        """One at a time: Discord takes four a second, and what waits here can still be dropped."""
        here = [each for each in self.under_way.values() if each.message.channel_id == channel_id]
        if any(reaction.errand.delivering for reaction in here):
            return
        for reaction in sorted(here, key=lambda each: each.errand.respond is None):
            if self._deliver(reaction):
                return

    def _deliver(self, reaction: _Reaction) -> bool:
        ranking = reaction.ranking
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
        candidates = reaction.ranking.candidates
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
