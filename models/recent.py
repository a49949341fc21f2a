"""A mapping that cannot grow without bound."""

from collections import OrderedDict
from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(OrderedDict[Key, Value]):
    """Keeps the `limit` entries that were `put` last."""

    __slots__ = ("_limit",)  # every guild has a dozen of these

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def put(self, key: Key, value: Value) -> Value | None:
        """Returns the value that it pushed out, if any."""
        self[key] = value
        self.move_to_end(key)
        return self.popitem(last=False)[1] if len(self) > self._limit else None

    def remove_oldest_while(self, unwanted: Callable[[Value], bool]) -> None:
        while self and unwanted(next(iter(self.values()))):
            self.popitem(last=False)

    def remove_where(self, unwanted: Callable[[Value], bool]) -> None:
        for key in [key for key, value in self.items() if unwanted(value)]:
            del self[key]
