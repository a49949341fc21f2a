"""Where a server's lore is kept."""

from typing import Protocol


class LoreStore(Protocol):
    pass
