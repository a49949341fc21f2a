"""An actor's mail. It outlives the actor, so that a restart loses none and keeps its order."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

Message = TypeVar("Message")


class Mailbox(Generic[Message]):
    """Any thread may `put`. One reader at a time is attached, and takes."""

    def __init__(self) -> None:
        self._unread: deque[Message] = deque()
        self._notify: Callable[[], object] = lambda: None
        self._notified = False

    @property
    def backlog(self) -> int:
        return len(self._unread)

    def put(self, message: Message) -> None:
        self._unread.append(message)
        if not self._notified:
            self._notified = True
            self._notify()

    def attach(self, notify: Callable[[], object]) -> None:
        """`notify` is called now, and again whenever mail has come since the last `take`."""
        self._notify = notify
        notify()

    def take(self) -> Iterator[Message]:
        """Only what is there now, so that a flood cannot keep the reader from being stopped."""
        self._notified = False
        for _ in range(len(self._unread)):
            yield self._unread.popleft()
