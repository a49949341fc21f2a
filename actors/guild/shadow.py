"""Shadow mode: a chat that reads as usual and only pretends to post."""

import itertools
from collections.abc import Callable

from actors.ports import Chat, Place
from models.chat.messages import Failure


class ShadowChat:
    def __init__(self, real: Chat) -> None:
        self.obstacle, self.history, self.fetch = real.obstacle, real.history, real.fetch
        self.link = real.link
        self._ids = itertools.count(1)

    def react(
        self, place: Place, message_id: int, emoji: str, done: Callable[[Failure | None], object]
    ) -> None:
        done(None)

    def send(
        self, place: Place, text: str, reply_to: int | None, done: Callable[[int | Failure], object]
    ) -> None:
        done(next(self._ids))

    def typing(self, place: Place, active: bool) -> None:
        pass

    def rename(self, guild_id: int, nickname: str | None) -> None:
        pass
