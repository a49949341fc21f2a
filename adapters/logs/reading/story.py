"""Follows one message from the decision about it to the outcome."""

from collections import deque
from datetime import datetime

from adapters.logs.reading.lines import clock_of, traceback_of
from adapters.logs.reading.records import Record, time_of
from adapters.terminal_text import harmless

# How far back a decision is found once a later line ties it to the message.
RECENT_RECORDS = 10_000

_OUTCOMES = {
    "reaction.added": "Reacted",
    "reaction.skipped": "Did not react",
    "reaction.failed": "Failed to react",
    "message.sent": "Sent a message",
    "message.skipped": "Did not speak",
    "message.failed": "Failed to speak",
}
_INTENTIONS = {
    "react": "react",
    "reply": "reply",
    "join_conversation": "join the conversation",
    "engage_user": "greet a member",
    "general": "open a topic",
    "share_post": "share a post",
    "none": "stay silent",
}
_NOTES = {
    "trigger": "{} trigger",
    "reason": "{}",
    "code": "Discord error {}",
    "sent_id": "sent as {}",
    "latency_ms": "{} ms",
}


class Story:
    """The message may be a member's, or one that the bot sent."""

    def __init__(self, message_id: str) -> None:
        self._message_id = message_id
        self._decisions: set[str] = set()
        self._recent: deque[Record] = deque(maxlen=RECENT_RECORDS)
        self._began: datetime | None = None

    def select(self, records: list[Record]) -> list[Record]:
        chosen = []
        for record in records:
            decision = record.get("decision_id")
            if str(decision) in self._decisions:
                chosen.append(record)
            elif self._message_id in (str(record.get("message_id")), str(record.get("sent_id"))):
                if decision is not None:
                    self._decisions.add(str(decision))
                    chosen += [each for each in self._recent if each["decision_id"] == decision]
                chosen.append(record)
            elif decision is not None:
                self._recent.append(record)
        return chosen

    def tell(self, record: Record) -> str:
        moment = time_of(record)
        if moment and self._began:
            when = f"{(moment - self._began).total_seconds():+.3f} s"
        else:
            when, self._began = clock_of(record), self._began or moment
        return harmless(f"{when:>19}  {_sentence(record)}") + traceback_of(record)


def _sentence(record: Record) -> str:
    event: str = record["event"]
    if event == "decision":
        action = str(record.get("action"))
        what = f"Decided to {_INTENTIONS.get(action, action)}"
    else:
        what = _OUTCOMES.get(event, event)
    if record.get("emoji"):
        what += f" with {record['emoji']}"
    notes = [note.format(record[key]) for key, note in _NOTES.items() if record.get(key)]
    if record.get("shadow"):
        notes.append("shadow mode, so nothing was posted")
    if notes:
        what += f" ({', '.join(notes)})"
    return f"{what}. {record.get('detail') or ''}".rstrip()
