"""Shadow mode: a chat that reads as usual and only pretends to post."""

import itertools

from actors.callbacks import Done
from actors.ports import Chat, Place
from models.pictures.picture import Picture


class ShadowChat:
    def __init__(self, real: Chat) -> None:
        self.obstacle, self.history, self.fetch = real.obstacle, real.history, real.fetch
        self.link, self.now = real.link, real.now
        self._real = real
        self._ids = itertools.count(1)

    def picture(self, place: Place, message_id: int, picture: Picture, done: Done[bytes]) -> None:
        self._real.picture(place, message_id, picture, done)

    def react(self, place: Place, message_id: int, emoji: str, done: Done[None]) -> None:
        done(None)

    def send(self, place: Place, text: str, reply_to: int | None, done: Done[int]) -> None:
        done(next(self._ids))

    def delete(self, place: Place, message_id: int, done: Done[None]) -> None:
        done(None)

    def typing(self, place: Place, active: bool) -> None:
        pass

    def rename(self, guild_id: int, nickname: str | None, done: Done[None]) -> None:
        done(None)
