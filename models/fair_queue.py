"""A bounded queue in which owners take turns."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class FairQueue(Generic[Item]):
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._size = 0
        self._lanes: dict[int, deque[Item]] = {}

    def __len__(self) -> int:
        return self._size

    def push(self, owner: int, item: Item) -> Item | None:
        """When full, sheds and returns the oldest item of the owner who has the most."""
        self._lanes.setdefault(owner, deque()).append(item)
        self._size += 1
        if self._size <= self._limit:
            return None
        return self._take(max(self._lanes, key=lambda key: len(self._lanes[key])))

    def pop(self, may_go: Callable[[int], bool]) -> Item | None:
        owner = next(filter(may_go, self._lanes), None)
        return None if owner is None else self._take(owner)

    def remove(self, owner: int, item: Item) -> None:
        lane = self._lanes[owner]
        lane.remove(item)
        self._size -= 1
        if not lane:
            del self._lanes[owner]

    def _take(self, owner: int) -> Item:
        lane = self._lanes.pop(owner)
        item = lane.popleft()
        self._size -= 1
        if lane:
            self._lanes[owner] = lane  # to the back of the line
        return item
