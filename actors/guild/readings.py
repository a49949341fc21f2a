"""Has each message read once, and hands one speaker's readings on in the order they wrote."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from actors.events import StepDone
from actors.guild.desk import Desk
from actors.inference.jobs import Cancel, Job, Priority
from models.chat.conversation import unquoted, with_edit
from models.chat.messages import ChatMessage, Failure
from models.reading.danger import unread
from models.reading.reading import Reading
from models.recent import Recent
from models.work import ReadRequest

SECONDS_TO_READ = 60
MAX_CHATTER_WAITING = 32
_REMEMBERED = 100  # as many as a scheduled reaction may choose from

_BUSY = Failure("busy", "It already had all the messages to read that it can keep up with.")


class Read(NamedTuple):
    message: ChatMessage
    reading: Reading  # with a `failure`, from the phrase check alone
    asked_at: float
    failure: Failure | None = None
    withdrawn: bool = False  # its text may no longer be used, and `failure` says why


@dataclass(slots=True)
class _Pending:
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
        self._remembered: Recent[int, _Remembered] = Recent(_REMEMBERED)

    def known(self, message: ChatMessage) -> Reading | None:
        found = self._remembered.get(message.id)
        return found.reading if found and found.text_hash == hash(message.text) else None

    def read(
        self, message: ChatMessage, priority: Priority, then: Callable[[Read], object]
    ) -> None:
        """Only chatter is shed. The share shrinks as the model's queue fills."""
        desk = self._desk
        pending = _Pending(message, priority, then, desk.clock.now())
        if priority is Priority.CHATTER and (
            len(self.under_way) >= MAX_CHATTER_WAITING * desk.model.room()
        ):
            pending.outcome = _BUSY
            self._hand_on(pending)
            return
        read_id = desk.new_id()
        self.under_way[read_id] = pending
        self._submit(read_id, pending)

    def on_step(self, done: StepDone) -> None:
        pending = self.under_way[done.errand_id]
        if done.attempt == pending.attempt and isinstance(done.outcome, Reading | Failure):
            pending.outcome = done.outcome
            self._release(pending.message)

    def on_edit(self, edited: ChatMessage) -> None:
        if self.known(edited) is None:
            self._remembered.pop(edited.id, None)
        for read_id, pending in self.under_way.items():
            before, pending.message = pending.message, with_edit(pending.message, edited)
            if pending.message.text != before.text:
                self._submit(read_id, pending)

    def remove(self, unwanted: Callable[[ChatMessage], bool], why: Failure | None) -> None:
        """Forgets their readings. Given a reason, it also stops reading them."""
        for each in [each for each in self._remembered.values() if unwanted(each.message)]:
            del self._remembered[each.message.id]
        if why is None:
            return
        for pending in self.under_way.values():
            pending.message = unquoted(pending.message, unwanted)
        gone = [key for key, pending in self.under_way.items() if unwanted(pending.message)]
        for pending in [self.under_way.pop(key) for key in gone]:
            self._cancel(pending)
            pending.then(Read(pending.message, Reading(), pending.asked_at, why, withdrawn=True))
            self._release(pending.message)

    def _submit(self, read_id: str, pending: _Pending) -> None:
        desk = self._desk
        self._cancel(pending)
        pending.attempt += 1
        request = ReadRequest(pending.message.text, addressed=pending.priority is Priority.DIRECT)
        done = desk.step(read_id, "model", pending.attempt)
        deadline = pending.asked_at + SECONDS_TO_READ
        pending.job = Job(desk.guild.info.id, request, pending.priority, deadline, done)
        desk.model.order(pending.job)

    def _cancel(self, pending: _Pending) -> None:
        if pending.job is not None and pending.outcome is None:
            self._desk.model.order(Cancel(pending.job))
        pending.job = pending.outcome = None

    def _release(self, message: ChatMessage) -> None:
        """A mention must not overtake its author's line before it, which may speak of danger."""
        speaker = message.speaker
        for read_id, pending in list(self.under_way.items()):
            if pending.message.speaker == speaker and read_id in self.under_way:
                if pending.outcome is None:
                    return
                self._hand_on(self.under_way.pop(read_id))

    def _hand_on(self, pending: _Pending) -> None:
        message, outcome = pending.message, pending.outcome
        if isinstance(outcome, Reading):
            without_text = replace(message, text="", author="", quoted=None)
            kept = _Remembered(without_text, hash(message.text), replace(outcome, embedding=b""))
            self._remembered.put(message.id, kept)
            pending.then(Read(message, outcome, pending.asked_at))
        else:
            pending.then(Read(message, unread(message.text), pending.asked_at, outcome))
