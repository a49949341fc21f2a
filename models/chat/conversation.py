"""What is known of one channel or thread. It lives in memory only."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from models.chat.messages import ChatMessage, Sender
from models.moment import MINUTE
from models.work import Line

MAX_LINES = 48
# Lines leave in blocks, as a window that slides by one would void the model's cache each time.
EVICTED_LINES = 16
RECENT_EMOJI = 8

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


@dataclass(slots=True)
class Conversation:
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
    answered: ChatMessage | None = None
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
        self.keep(message)

    def pace_at(self, now: float) -> float:
        return self.pace * math.exp((self.last_heard - now) / PACE_WINDOW)

    def momentum(self, now: float) -> float:
        return self.pace_at(now) / max(self.usual_pace, LEAST_USUAL_PACE)

    def keep(self, message: ChatMessage) -> None:
        self.messages.append(message)
        if len(self.messages) > MAX_LINES:
            del self.messages[:EVICTED_LINES]

    def refill(self, earlier: Iterable[ChatMessage]) -> None:
        by_id = {message.id: message for message in (*earlier, *self.messages)}
        self.messages = sorted(by_id.values(), key=lambda m: (m.time, m.id))[-MAX_LINES:]
        self.refilled = True

    def edit(self, edited: ChatMessage) -> None:
        self.messages = [with_edit(message, edited) for message in self.messages]

    def remove(self, unwanted: Callable[[ChatMessage], bool]) -> bool:
        """Returns whether there was anything to remove."""
        before = self.messages
        self.messages = [unquoted(m, unwanted) for m in before if not unwanted(m)]
        if self.answered and unwanted(self.answered):
            self.answered = None
        return self.messages != before

    def clear(self) -> None:
        self.messages, self.answered, self.refilled = [], None, False

    def history(self, target: ChatMessage | None) -> tuple[Line, ...]:
        """The lines for a prompt, ending on the one to answer."""
        earlier = [m for m in self.messages if target is None or m.id != target.id]
        return tuple(map(as_line, [*earlier, target] if target else earlier))[-MAX_LINES:]

    def own_lines(self) -> list[str]:
        return [message.text for message in self.messages if message.sender is Sender.SELF]


def as_line(message: ChatMessage) -> Line:
    return Line(message.id, message.author, message.text, message.sender is Sender.SELF)


def with_edit(message: ChatMessage, edited: ChatMessage) -> ChatMessage:
    if message.id == edited.id:
        return replace(message, text=edited.text)
    if message.quoted and message.quoted.id == edited.id:
        return replace(message, quoted=with_edit(message.quoted, edited))
    return message


def unquoted(message: ChatMessage, unwanted: Callable[[ChatMessage], bool]) -> ChatMessage:
    return replace(message, quoted=None) if message.quoted and unwanted(message.quoted) else message
