"""A message, from the decision to speak to the words in the channel."""

from collections.abc import Callable
from dataclasses import dataclass, field

from actors.events import StepDone
from actors.guild.desk import Desk, Errand
from actors.inference.jobs import TOO_LATE
from actors.requests import Respond
from models.chat.conversation import Conversation, as_line, unquoted, with_edit
from models.chat.messages import ChatMessage, Failure, Sender
from models.guild.guild import TEXT_KEPT_FOR
from models.guild.moods import MOODS
from models.replies.cleaning import clean_reply, near_copy, split_message
from models.speaking import restraint
from models.speaking.decision import Action, Decision
from models.work import Completion, ReplyRequest, Task

SECONDS_TO_REPLY = 180
SECONDS_TO_CHAT = 120
MAX_ATTEMPTS = 3
REFILLED_MESSAGES = 20
_OWN_LINES_COMPARED = 5

_TASKS = {Action.GENERAL: Task.OPEN_TOPIC, Action.ENGAGE: Task.GREET, Action.SHARE: Task.SHARE}
_JUNK = Failure("junk", f"The model wrote nothing usable in {MAX_ATTEMPTS} tries.", fault=True)
_REPEAT = Failure("repeat", "It could only think of something it had just said.")


@dataclass(slots=True)
class _Draft:
    errand: Errand
    conversation: Conversation | None  # None where it may read nothing but the mention
    tries: int = 0
    text: str = ""
    unsent: list[str] = field(default_factory=list)
    sent_ids: list[int] = field(default_factory=list)


class Replies:
    def __init__(self, desk: Desk, on_free: Callable[[int], object]) -> None:
        self._desk = desk
        self._on_free = on_free
        self.under_way: dict[str, _Draft] = {}

    def busy_in(self, channel_id: int) -> bool:
        return any(each.errand.place.channel_id == channel_id for each in self.under_way.values())

    def speak(
        self, decision: Decision, conversation: Conversation | None, respond: Respond | None = None
    ) -> None:
        desk = self._desk
        seconds = SECONDS_TO_CHAT if decision.unprompted else SECONDS_TO_REPLY
        errand = desk.begin(decision, seconds, respond)
        if obstacle := desk.chat.obstacle(errand.place, "send"):
            desk.give_up("message", errand, obstacle)
            return
        restraint.charge(desk.guild, conversation, decision, errand.started)
        desk.save()
        draft = self.under_way[errand.id] = _Draft(errand, conversation)
        if decision.fixed_text:
            self._post(draft, decision.fixed_text)
            return
        desk.chat.typing(errand.place, True)
        if (
            conversation is None
            or conversation.refilled
            or desk.chat.obstacle(errand.place, "read")
        ):
            self._write(draft)
        else:
            desk.chat.history(errand.place, REFILLED_MESSAGES, desk.step(errand.id, "history"))

    def on_step(self, done: StepDone) -> None:
        draft, outcome = self.under_way[done.errand_id], done.outcome
        if done.step == "history":
            self._refill(draft, outcome if isinstance(outcome, tuple) else ())
        elif done.step == "model" and done.attempt != draft.errand.attempt:
            return  # written before an edit
        elif isinstance(outcome, Completion):
            draft.errand.job = None
            self._review(draft, outcome)
        elif isinstance(outcome, int):
            self._on_sent(draft, outcome)
        elif isinstance(outcome, Failure):
            self._give_up(draft, outcome)

    def on_edit(self, edited: ChatMessage, why: Failure) -> list[Decision]:
        """Returns the decisions that it gave up because the words they answer have changed."""
        outdated = [
            draft
            for draft in self.under_way.values()
            if (old := draft.errand.decision.message)
            and with_edit(old, edited).text != old.text
            and not draft.errand.delivering
        ]
        for draft in outdated:
            self._give_up(draft, why)
        self._revise(lambda message: with_edit(message, edited))
        return [draft.errand.decision for draft in outdated]

    def on_removal(self, unwanted: Callable[[ChatMessage], bool]) -> None:
        self._revise(lambda message: unquoted(message, unwanted))

    def drop(self, why: Callable[[Errand], Failure | None]) -> None:
        for draft in list(self.under_way.values()):
            if failure := why(draft.errand):
                self._give_up(draft, failure)

    def _revise(self, change: Callable[[ChatMessage], ChatMessage]) -> None:
        """Starts again wherever the answered message's quote has changed."""
        for draft in self.under_way.values():
            errand, target = draft.errand, draft.errand.decision.message
            if target is not None and (changed := change(target)) != target:
                errand.decision = errand.decision._replace(message=changed)
                if errand.job is not None:
                    self._write(draft)

    def _refill(self, draft: _Draft, history: tuple[ChatMessage, ...]) -> None:
        guild, oldest = self._desk.guild, self._desk.clock.now() - TEXT_KEPT_FOR
        if draft.conversation is not None:
            draft.conversation.refill(m for m in history if m.time > oldest and guild.may_keep(m))
        self._write(draft)

    def _write(self, draft: _Draft) -> None:
        guild, errand = self._desk.guild, draft.errand
        decision, target = errand.decision, errand.decision.message
        quoted = target.quoted if target else None
        if draft.conversation is not None:
            history = draft.conversation.history(target)
        else:
            history = (as_line(target),) if target else ()
            quoted = quoted if quoted and quoted.sender is Sender.SELF else None
        request = ReplyRequest(
            conversation=self._desk.cache_key(errand.place.channel_id),
            persona=guild.settings.persona,
            mood_line=MOODS[guild.state.mood].prompt_line,
            history=history,
            task=_TASKS.get(decision.action, Task.ANSWER),
            subject=decision.post.title if decision.post else decision.subject,
            quoted=as_line(quoted) if quoted and guild.may_keep(quoted) else None,
            seed=self._desk.variety.getrandbits(31),
        )
        self._desk.ask_model(errand, request)

    def _review(self, draft: _Draft, completion: Completion) -> None:
        decision, conversation = draft.errand.decision, draft.conversation
        heard = [*(conversation.messages if conversation else ()), decision.message]
        speakers = [message.author for message in heard if message]
        text = clean_reply(completion, self._desk.guild.settings.persona.name, speakers)
        said = conversation.own_lines()[-_OWN_LINES_COMPARED:] if conversation else []
        flaw = _REPEAT if any(near_copy(text, line) for line in said) else None
        draft.tries += 1
        if text and not flaw:
            self._post(draft, f"{text}\n{decision.post.link}" if decision.post else text)
        elif draft.tries < MAX_ATTEMPTS:
            self._write(draft)
        else:
            self._give_up(draft, flaw or _JUNK)

    def _post(self, draft: _Draft, text: str) -> None:
        draft.text, draft.unsent = text, split_message(text)
        self._send_next(draft)

    def _send_next(self, draft: _Draft) -> None:
        desk, errand, moment = self._desk, draft.errand, self._desk.clock.moment()
        too_late = moment.now > errand.deadline and not draft.sent_ids
        hold = desk.guild.hold(moment, urgent=bool(errand.decision.fixed_text))
        if why_not := hold or (TOO_LATE if too_late else None):
            self._give_up(draft, why_not)
            return
        target = errand.decision.message
        reply_to = target.id if target and not draft.sent_ids else None
        errand.delivering = True
        if not errand.decision.fixed_text:
            desk.chat.typing(errand.place, False)
        desk.chat.send(errand.place, draft.unsent[0], reply_to, desk.step(errand.id, "delivery"))

    def _on_sent(self, draft: _Draft, sent_id: int) -> None:
        desk, errand, now = self._desk, draft.errand, self._desk.clock.now()
        part = draft.unsent.pop(0)
        draft.sent_ids.append(sent_id)
        if errand.decision.fixed_text:
            desk.guild.withheld.put(sent_id, None)
        elif conversation := draft.conversation:
            name, channel_id = desk.guild.settings.persona.name, errand.place.channel_id
            conversation.keep(ChatMessage(sent_id, channel_id, 0, name, part, now, Sender.SELF))
            restraint.note_spoken(desk.guild, conversation, errand.decision, now)
            desk.save()
        if draft.unsent:
            self._send_next(draft)
            return
        text = {"text": draft.text} if desk.venue.log_text else {}
        desk.succeed("message", errand, "Posted a message.", sent_id=str(draft.sent_ids[0]), **text)
        self._close(draft)

    def _give_up(self, draft: _Draft, why: Failure) -> None:
        self._desk.give_up("message", draft.errand, why)
        if draft.conversation is not None and not draft.sent_ids:
            draft.conversation.answered = draft.conversation.exchange = None
        self._close(draft)

    def _close(self, draft: _Draft) -> None:
        place = draft.errand.place
        del self.under_way[draft.errand.id]
        if not self.busy_in(place.channel_id):
            self._desk.venue.chat.typing(place, False)
        if draft.conversation is None:
            self._desk.drop_cache(place.channel_id)
        self._on_free(place.channel_id)
