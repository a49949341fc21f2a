"""A server's lore: the sources that admins add, and the passages that they are cut into."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

from models.errors import InputError

MAX_SOURCES = 1000  # these two are for each server
MAX_PASSAGES = 20_000
MAX_UPLOAD_BYTES = 20 * 1024 * 1024  # a card's picture takes most of it
MAX_TEXT_BYTES = 5 * 1024 * 1024  # of one text file
MAX_STORED_CHARACTERS = 20_000_000  # for each server, with what a lorebook holds beside its text
MAX_ENTRY_CHARACTERS = 6000  # the most that Discord lets anyone type into a command
MAX_NAME_CHARACTERS = 100
MAX_KEYS = 200  # for each entry
MAX_KEY_CHARACTERS = 200

# Each token makes a reply slower on a local model.
RECALLED_PASSAGES = 3
RECALLED_TOKENS = 280
CONSTANT_TOKENS = 160

_AND = "+"

TOO_MANY_PASSAGES = (
    f"That makes more than {MAX_PASSAGES:,} passages, which is the most that a server can have. "
    "Shorten it."
)


class Kind(StrEnum):
    ENTRY = "entry"
    FILE = "file"
    LOREBOOK = "lorebook"


class Needs(StrEnum):
    """How many of an entry's secondary keys a message must hold."""

    ANY = "any"
    ALL = "all"
    NONE = "none"
    NOT_ALL = "not_all"


@dataclass(frozen=True, slots=True)
class Trigger:
    """What brings an entry up whatever the message means, as the card spec has it."""

    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    needs: Needs = Needs.ANY
    case_sensitive: bool = False
    constant: bool = False
    order: float = 0  # the lowest is shown first
    priority: float = 0  # the lowest is left out first


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    heading: str = ""  # or the question that it answers
    trigger: Trigger | None = None  # on the first passage of an entry
    continues: bool = False  # it shares the trigger of the passage before it

    @property
    def shown(self) -> str:
        if not self.heading:
            return self.text
        return f"{self.heading}{'' if self.heading[-1] in '?？:：.!' else ':'} {self.text}"


class Embeddings(NamedTuple):
    """The reader's, or in each field the reader's and then as much of the lore model's."""

    embedder: str = ""  # which model made them, or which two
    whole: bytes = b""
    parts: bytes = b""  # one after another, each as long as `whole`

    @classmethod
    def of(cls, embedder: str, by_reader: Sequence[bytes], in_english: Sequence[bytes]) -> Self:
        """The whole first. An empty one of the lore model's is kept as zeros."""
        padded = [each.ljust(len(by_reader[0]), b"\0") for each in in_english]
        whole, parts = [*by_reader[:1], *padded[:1]], [*by_reader[1:], *padded[1:]]
        return cls(embedder, b"".join(whole), b"".join(parts))

    def usable_by(self, embedder: str) -> list[tuple[bytes, bytes]]:
        """The whole and the parts of the reader and then of the lore model, while they match."""
        makers, usable = self.embedder.split(_AND), []
        whole, parts = len(self.whole) // len(makers), len(self.parts) // len(makers)
        for at, (maker, wanted) in enumerate(zip(makers, embedder.split(_AND), strict=False)):
            if maker != wanted:
                break
            usable.append((self.whole[at * whole :][:whole], self.parts[at * parts :][:parts]))
        return usable


def both_embedders(reader: str, lore_model: str) -> str:
    """It starts with the reader's name, so that the reader alone finds nothing to embed again."""
    return f"{reader}{_AND}{lore_model}"


class StoredPassage(NamedTuple):
    number: int  # rises through a server's lore, in the order of each source
    passage: Passage
    embeddings: Embeddings


@dataclass(frozen=True, slots=True)
class LoreSource:
    """A typed entry, a file or a lorebook."""

    name: str
    kind: Kind
    text: str  # what can be uploaded or typed to get the same again
    passages: tuple[Passage, ...]
    remark: str = ""  # for the admin, if some of it cannot be used as it was meant

    @property
    def summary(self) -> "SourceSummary":
        return SourceSummary(self.name, self.kind, len(self.passages), len(self.text))


@dataclass(frozen=True, slots=True)
class SourceSummary:
    name: str
    kind: Kind
    passages: int
    characters: int


@dataclass(frozen=True, slots=True)
class SourceText:
    name: str
    kind: Kind
    text: str
    keys: tuple[str, ...] = ()  # these two are a typed entry's
    constant: bool = False

    @classmethod
    def of(cls, name: str, kind: Kind, text: str, first: Passage) -> "SourceText":
        trigger = first.trigger if kind is Kind.ENTRY and first.trigger else Trigger()
        return cls(name, kind, text, trigger.keys, trigger.constant)

    @property
    def file_name(self) -> str:
        """For exporting it. Of a PNG card, only the lorebook is kept."""
        endings = (".json",) if self.kind is Kind.LOREBOOK else (".md", ".txt")
        return self.name if self.name.lower().endswith(endings) else self.name + endings[0]


def checked_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", storable(name)).split())
    if not name.strip("."):
        raise InputError("Give the lore a name, such as Movie night.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise InputError(f"That name is longer than {MAX_NAME_CHARACTERS} characters. Shorten it.")
    return name


def source_key(name: str) -> str:
    """Equal for two spellings of one name. Discord turns a file name's spaces into underscores."""
    name = unicodedata.normalize("NFC", storable(name))
    return " ".join(name.casefold().replace("_", " ").split())


def checked_keys(keys: list[str]) -> tuple[str, ...]:
    kept = tuple(dict.fromkeys(filter(None, (" ".join(storable(key).split()) for key in keys))))
    if len(kept) > MAX_KEYS or any(len(key) > MAX_KEY_CHARACTERS for key in kept):
        raise InputError(
            f"An entry can have up to {MAX_KEYS} keys, each of up to {MAX_KEY_CHARACTERS} "
            "characters. Use fewer or shorter ones."
        )
    return kept


def storable(text: str) -> str:
    """JSON allows half an emoji and a zero character, and databases do not."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def tokens_in(text: str) -> int:
    """An estimate that holds for most scripts."""
    return len(text.encode()) // 4 + 1
