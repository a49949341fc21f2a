"""Conversations and personas kept ready between replies, within a fixed amount of memory."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# However small the states are, their token lists and names take memory too.
_MOST_CONVERSATIONS = 1024


@dataclass(frozen=True, slots=True)
class CachedTokens:
    tokens: list[int]
    state: NDArray[np.uint8]  # llama.cpp's cache of those tokens


class KvCache:
    def __init__(self, capacity_bytes: int) -> None:
        self._capacity = capacity_bytes
        self._items: dict[str, CachedTokens] = {}  # least recently used first

    @property
    def used_bytes(self) -> int:
        return sum(len(item.state) for item in self._items.values())

    def get(self, conversation: str) -> CachedTokens | None:
        if item := self._items.pop(conversation, None):
            self._items[conversation] = item
        return item

    def discard(self, conversation: str) -> None:
        self._items.pop(conversation, None)

    def make_room(self, size: int) -> bool:
        if size > self._capacity:
            return False
        while self.used_bytes + size > self._capacity or len(self._items) >= _MOST_CONVERSATIONS:
            self.discard(next(iter(self._items)))
        return True

    def put(self, conversation: str, item: CachedTokens) -> None:
        self._items[conversation] = item
