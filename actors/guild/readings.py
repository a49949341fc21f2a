"""Has each message read once, and hands one speaker's readings on in the order they wrote."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from actors.events import StepDone
from actors.guild.desk import Desk
from actors.inference.jobs import Cancel, Job, Priority
from models.chat.conversation import unquoted, with_edit
from models.chat.messages import ChatMessage, Failure, Speaker
from models.reading.danger import unread
from models.reading.reading import Reading
from models.recent import Recent
from models.work import ReadRequest

SECONDS_TO_READ = 60
MAX_CHATTER_WAITING = 32
# Only the newest few of one speaker could be answered, and the rest must not hold others up.
MAX_MENTIONS_WAITING = 16
_REMEMBERED = 50  # as many as a scheduled reaction chooses from by default

OVERTAKEN = Failure("busy", "Its author addressed it many more times before it could be read.")
_BUSY = Failure("busy", "It already had all the messages to read that it can keep up with.")


class Read(NamedTuple):
    message: ChatMessage
    reading: Reading  # with a `failure`, from the phrase check alone
    asked_at: float
    failure: Failure | None = None
    withdrawn: bool = False  # its text may no longer be used, and `failure` says why


@dataclass(slots=True, eq=False)
class _Pending:
    id: str
    message: ChatMessage
    priority: Priority
    then: Callable[[Read], object]
    asked_at: float
    job: Job | None = None
    attempt: int = 0
    outcome: Reading | Failure | None = None


class _Remembered(NamedTuple):
    message: ChatMessage  # without its text, which is kept only as a hash
    text_hash: int
    reading: Reading


class Readings:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.under_way: dict[str, _Pending] = {}
        self._by_speaker: dict[Speaker, list[_Pending]] = {}  # oldest first
        self._remembered: Recent[int, _Remembered] = Recent(_REMEMBERED)

    def known(self, message: ChatMessage) -> Reading | None:
        found = self._remembered.get(message.id)
        if found is None or found.text_hash != hash(message.text):
            return None
        withheld = message.id in self._desk.guild.withheld
        return replace(found.reading, danger=1) if withheld else found.reading

    def read(
        self, message: ChatMessage, priority: Priority, then: Callable[[Read], object]
    ) -> None:
        """A guild may have less chatter waiting as the model's queue fills."""
        desk = self._desk
        pending = _Pending(desk.new_id(), message, priority, then, desk.clock.now())
        if priority is Priority.CHATTER and (
            len(self.under_way) >= MAX_CHATTER_WAITING * desk.model.room()
        ):
            pending.outcome = _BUSY
            self._hand_on(pending)
            return
        self.under_way[pending.id] = pending
        own = self._by_speaker.setdefault(message.speaker, [])
        own.append(pending)
        self._submit(pending)
        mentions = [each for each in own if each.priority is Priority.DIRECT and not each.outcome]
        if len(mentions) > MAX_MENTIONS_WAITING:
            self._cancel(mentions[0])
            mentions[0].outcome = OVERTAKEN
            self._hand_on(mentions[0])
            self._release(message)

    def on_step(self, done: StepDone) -> None:
        pending = self.under_way[done.errand_id]
        if done.attempt == pending.attempt and isinstance(done.outcome, Reading | Failure):
            pending.outcome = done.outcome
            self._release(pending.message)

    def on_edit(self, edited: ChatMessage) -> None:
        if self.known(edited) is None:
            self._remembered.pop(edited.id, None)
        for pending in self.under_way.values():
            before, pending.message = pending.message, with_edit(pending.message, edited)
            if pending.message.text != before.text:
                self._submit(pending)

    def remove(self, unwanted: Callable[[ChatMessage], bool], why: Failure | None) -> None:
        """Forgets their readings. Given a reason, it also stops reading them."""
        for each in [each for each in self._remembered.values() if unwanted(each.message)]:
            del self._remembered[each.message.id]
        if why is None:
            return
        for pending in self.under_way.values():
            pending.message = unquoted(pending.message, unwanted)
        gone = [pending for pending in self.under_way.values() if unwanted(pending.message)]
        for pending in gone:
            self._cancel(pending)
            self._take_out(pending)
        for pending in gone:
            pending.then(Read(pending.message, Reading(), pending.asked_at, why, withdrawn=True))
            self._release(pending.message)

    def _submit(self, pending: _Pending) -> None:
        desk = self._desk
        self._cancel(pending)
        pending.attempt += 1
        request = ReadRequest(pending.message.text, addressed=pending.priority is Priority.DIRECT)
        done = desk.step(pending.id, "model", pending.attempt)
        deadline = pending.asked_at + SECONDS_TO_READ
        pending.job = Job(desk.guild.info.id, request, pending.priority, deadline, done)
        desk.model.order(pending.job)

    def _cancel(self, pending: _Pending) -> None:
        if pending.job is not None and pending.outcome is None:
            self._desk.model.order(Cancel(pending.job))
        pending.job = pending.outcome = None

    def _release(self, message: ChatMessage) -> None:
        """A mention must not overtake its author's line before it, which may speak of danger."""
        while (own := self._by_speaker.get(message.speaker)) and own[0].outcome is not None:
            self._hand_on(own[0])

    def _take_out(self, pending: _Pending) -> None:
        if self.under_way.pop(pending.id, None):
            own = self._by_speaker[pending.message.speaker]
            own.remove(pending)
            if not own:
                del self._by_speaker[pending.message.speaker]

    def _hand_on(self, pending: _Pending) -> None:
        self._take_out(pending)
        message, outcome = pending.message, pending.outcome
        if isinstance(outcome, Reading):
            without_text = replace(message, text="", author="", quoted=None)
            kept = _Remembered(without_text, hash(message.text), outcome.for_keeping())
            self._remembered.put(message.id, kept)
            pending.then(Read(message, outcome, pending.asked_at))
        else:
            pending.then(Read(message, unread(message.text), pending.asked_at, outcome))
