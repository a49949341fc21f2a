"""What is asked of a model, and what it answers."""

from dataclasses import dataclass, field
from enum import StrEnum

from models.reading.reading import Reading
from models.replies.length import SHORT, Length
from models.settings.persona import Persona

TEMPERATURE = 0.5


@dataclass(frozen=True, slots=True)
class ReadRequest:
    text: str
    addressed: bool = False  # to the bot: then all of a long message is read, not only its ends
    danger_only: bool = False  # a second opinion


@dataclass(frozen=True, slots=True)
class Line:
    """One message as the model reads it. `speaker` and `text` are untrusted."""

    message_id: int
    speaker: str
    text: str
    own: bool = False


class ReplyKind(StrEnum):
    ANSWER = "answer"  # the last line of the history
    OPEN_TOPIC = "open_topic"  # the subject is a topic, such as "favourite snacks"
    GREET = "greet"  # the subject is what happened, such as "Ana started playing Celeste"
    SHARE = "share"  # the subject is a post's title
    SUMMARY = "summary"  # of the history, for /catchup


@dataclass(frozen=True, slots=True)
class ReplyRequest:
    conversation: str  # names the cache, which no other conversation may read
    persona: Persona
    note: str  # all that changes from one reply to the next, such as the mood; it goes last
    history: tuple[Line, ...]  # oldest first
    kind: ReplyKind = ReplyKind.ANSWER
    subject: str = ""  # untrusted
    quoted: Line | None = None  # what the last line is a Reply to
    length: Length = SHORT
    opening: str = ""  # words to start from, for a model that can be given them
    seed: int = 0
    temperature: float = TEMPERATURE


@dataclass(frozen=True, slots=True)
class Completion:
    text: str  # as the model wrote it
    cut_off: bool = False  # stopped by the token limit


@dataclass(frozen=True, slots=True)
class IdlePicture:
    """To be described in a few words, while the other models have nothing to do."""

    data: bytes = field(repr=False)  # an untrusted file


@dataclass(frozen=True, slots=True)
class AskedPicture:
    """To be described more fully, at once. The question itself is kept from the vision model."""

    data: bytes = field(repr=False)
    wants_writing: bool = False  # the question is about words in the picture


PictureRequest = IdlePicture | AskedPicture
ModelRequest = ReadRequest | ReplyRequest | PictureRequest
ModelResult = Reading | Completion
