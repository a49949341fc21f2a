"""What admins ask about a server's lore."""

from dataclasses import dataclass

from models.memory.lore import LoreSource, SourceSummary, SourceText


@dataclass(frozen=True, slots=True)
class ListLore:
    pass


@dataclass(frozen=True, slots=True)
class ShowLore:
    name: str


@dataclass(frozen=True, slots=True)
class PutLore:
    """A file always replaces the earlier file of its name. Anything else needs `replace`."""

    source: LoreSource
    replace: bool = False


@dataclass(frozen=True, slots=True)
class RemoveLore:
    name: str


@dataclass(frozen=True, slots=True)
class TryLore:
    """Which passages a message would bring up."""

    text: str


@dataclass(frozen=True, slots=True)
class LoreListing:
    sources: tuple[SourceSummary, ...] = ()  # for ListLore
    to_embed: int | None = None  # for ListLore: how many passages; None without a reader
    shown: SourceText | None = None  # for ShowLore
    recalled: tuple[str, ...] = ()  # for TryLore


LoreRequest = ListLore | ShowLore | PutLore | RemoveLore | TryLore
