"""What admins ask about a server's lore."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ListLore:
    pass


@dataclass(frozen=True, slots=True)
class LoreListing:
    pass


LoreRequest = ListLore
