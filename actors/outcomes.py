"""What a guild's actor tells the outside about what it decided and did."""

from dataclasses import dataclass
from enum import Enum, auto

from models.emoji.ranking import Candidate
from models.speaking.decision import Decision
from models.why_not import WhyNot


class GuildKind(Enum):
    DISCORD = auto()
    DIRECT = auto()  # every DM, kept out of the panel's lists and stored decisions
    SANDBOX = auto()  # stands in for Discord: the terminal sandbox, or a replay
    PLAYGROUND = auto()  # beside Discord's servers, and kept out of their lists, logs and counts


@dataclass(frozen=True, slots=True)
class Decided:
    decision_id: str
    decision: Decision


@dataclass(frozen=True, slots=True)
class Reacted:
    decision_id: str
    decision: Decision
    seconds: float
    emoji: str
    candidates: tuple[Candidate, ...]
    shadow: bool


@dataclass(frozen=True, slots=True)
class Posted:
    decision_id: str
    decision: Decision
    seconds: float
    sent_id: int
    text: str
    shadow: bool


@dataclass(frozen=True, slots=True)
class NotDone:
    """A reaction or a message. It has no id or duration if it was never begun."""

    decision: Decision
    why: WhyNot
    decision_id: str | None = None
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Alerted:
    channel_id: int
    message_id: int
    why_not: WhyNot | None
    shadow: bool


@dataclass(frozen=True, slots=True)
class MessageRemoved:
    """One of the bot's own, at a member's cross mark."""

    channel_id: int
    message_id: int
    why_not: WhyNot | None
    shadow: bool


@dataclass(frozen=True, slots=True)
class PictureNotSeen:
    channel_id: int
    message_id: int
    why: WhyNot


@dataclass(frozen=True, slots=True)
class EmojiRefused:
    emoji: str
    code: int | None


@dataclass(frozen=True, slots=True)
class MoodChanged:
    mood: str


@dataclass(frozen=True, slots=True)
class GuildChanged:
    request_name: str


@dataclass(frozen=True, slots=True)
class FloodSkimmed:
    count: int


Outcome = (
    Decided
    | Reacted
    | Posted
    | NotDone
    | Alerted
    | MessageRemoved
    | PictureNotSeen
    | EmojiRefused
    | MoodChanged
    | GuildChanged
    | FloodSkimmed
)


@dataclass(frozen=True, slots=True)
class GuildOutcome:
    guild_id: int
    guild_kind: GuildKind
    time: float
    outcome: Outcome
