"""A bounded queue in which owners take turns."""

from collections import deque
from collections.abc import Callable, Sequence
from operator import itemgetter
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
        greediest = max(self._lanes, key=lambda key: len(self._lanes[key]))
        shed = self._lanes[greediest][0]
        self.remove(greediest, shed)
        return shed

    def peek(
        self,
        may_go: Callable[[int], bool],
        choose: Callable[[Sequence[Item]], Item] = itemgetter(0),
    ) -> Item | None:
        """An item of the first owner in line who may go."""
        owner = next(filter(may_go, self._lanes), None)
        return None if owner is None else choose(self._lanes[owner])

    def remove(self, owner: int, item: Item) -> None:
        """The owner keeps their place in line."""
        lane = self._lanes[owner]
        lane.remove(item)
        self._size -= 1
        if not lane:
            del self._lanes[owner]

    def end_turn(self, owner: int) -> None:
        if owner in self._lanes:
            self._lanes[owner] = self._lanes.pop(owner)
