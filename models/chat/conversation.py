"""What is known of one channel or thread. It lives in memory only."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from models.chat.erasure import Erasure
from models.chat.messages import ChatMessage, Sender
from models.chat.wording import Wording
from models.moment import MINUTE
from models.work import Line

MAX_LINES = 48
# Lines leave in blocks, as a window that slides by one would void the model's cache each time.
EVICTED_LINES = 16
RECENT_EMOJI = 8
_OWN_LINES_COMPARED = 5

PACE_WINDOW = 5 * MINUTE
# Keeps two or three stray messages in a dead channel from counting as a lively talk.
LEAST_USUAL_PACE = 3.0
_PACE_LEARNING_RATE = 0.02


@dataclass(slots=True)
class Exchange:
    """Whose next message counts as said to the bot, without a mention."""

    partner_id: int | None  # None after an opener: whoever speaks first
    until: float
    follow_ups_left: int
    interruptions: int = 0


class Answered(NamedTuple):
    wording_hash: int
    time: float


@dataclass(slots=True)
class Conversation:
    """`messages` stays empty in a channel where it does not talk."""

    channel_id: int
    parent_id: int | None
    last_heard: float  # until there is a first message, both hold when it began to listen
    last_spoke: float
    quiet_before: float = 0  # the gap before the newest message
    since_spoke: int = 0  # people's messages
    since_unprompted: int = 0
    pace: float = 0  # about the number of messages in the last five minutes
    usual_pace: float = LEAST_USUAL_PACE  # the pace that a typical message here arrives at
    exchange: Exchange | None = None
    answered: Answered | None = None
    said: tuple[Wording, ...] = ()  # its own last few lines
    refilled: bool = False
    left_alone_until: float = 0  # after talk of suicide or self-harm
    reaction_streak: int = 0
    messages: list[ChatMessage] = field(default_factory=list)
    recent_emoji: deque[str] = field(default_factory=lambda: deque(maxlen=RECENT_EMOJI))

    def hear(self, message: ChatMessage, now: float) -> None:
        self.pace = self.pace_at(now) + 1
        self.usual_pace += (self.pace - self.usual_pace) * _PACE_LEARNING_RATE
        self.quiet_before = now - self.last_heard
        self.last_heard = now
        self.since_spoke += 1
        self.since_unprompted += 1
        if self.exchange and self.exchange.partner_id not in (None, message.author_id):
            self.exchange.interruptions += 1

    def pace_at(self, now: float) -> float:
        return self.pace * math.exp((self.last_heard - now) / PACE_WINDOW)

    def momentum(self, now: float) -> float:
        return self.pace_at(now) / max(self.usual_pace, LEAST_USUAL_PACE)

    def keep(self, message: ChatMessage) -> None:
        names = message.names  # fetched lines lack nicknames, and nicknames change
        self.messages = [
            each.renamed(names)
            if each.mentioned or names.get(each.author_id, each.author) != each.author
            else each
            for each in self.messages
            if each.id != message.id
        ]
        self.messages.append(message)
        if len(self.messages) > MAX_LINES:
            del self.messages[:EVICTED_LINES]

    def shows_title(self, title: str) -> bool:
        """Whether a line that will outlast the next one's arrival bears the thread's title."""
        lasting = self.messages[EVICTED_LINES - MAX_LINES :]
        return any(each.thread_title == title for each in lasting)

    def refill(self, earlier: Iterable[ChatMessage]) -> None:
        by_id = {message.id: message for message in (*earlier, *self.messages)}
        self.messages = sorted(by_id.values(), key=lambda m: (m.time, m.id))[-MAX_LINES:]
        self.refilled = True

    def note_said(self, line: Wording) -> None:
        self.said = (*self.said, line)[-_OWN_LINES_COMPARED:]

    def forget_exchange(self) -> None:
        self.exchange, self.answered, self.said = None, None, ()

    def erase(self, erasure: Erasure) -> None:
        self.messages = list(filter(None, map(erasure.apply, self.messages)))
        if erasure.covers_channel(self.channel_id, self.parent_id):
            self.refilled = False
            self.forget_exchange()
        elif self.exchange and erasure.author_id == (self.exchange.partner_id or 0):
            self.exchange = None


def as_line(message: ChatMessage) -> Line:
    title = f" [thread title: {message.thread_title}]" if message.thread_title else ""
    return Line(message.id, message.author, message.shown + title, message.sender is Sender.SELF)
