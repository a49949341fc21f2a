"""A chat that lives in memory."""

import itertools
import threading
from collections.abc import Callable
from dataclasses import replace

from actors.callbacks import Done
from actors.ports import Place, Use
from actors.runtime.actor import Clock
from models.chat.messages import ChatMessage, Sender
from models.pictures.picture import PICTURE_GONE, Picture
from models.recent import Recent
from models.why_not import Refusal, WhyNot

KEPT_MESSAGES = 200
KEPT_PICTURES = 3
BOT_ID = 1


class MemoryChat:
    """One channel. `on_send` is told what the bot posts, on the actor's thread."""

    def __init__(self, clock: Clock, bot_name: str) -> None:
        self.on_send: Callable[[ChatMessage], object] = lambda message: None
        self._clock, self.bot_name = clock, bot_name
        self._messages: Recent[int, ChatMessage] = Recent(KEPT_MESSAGES)
        self.files: Recent[str, bytes] = Recent(KEPT_PICTURES)  # by the picture's key
        self._lock = threading.Lock()
        self._own_ids = itertools.count(2**62)  # clear of any id in a chat log

    def add(self, message: ChatMessage) -> None:
        with self._lock:
            self._messages.put(message.id, message)

    def clear(self) -> None:
        with self._lock:
            self._messages.clear()

    def find(self, message_id: int) -> ChatMessage | None:
        return self._messages.get(message_id)

    def now(self) -> float:
        return self._clock.now()

    def obstacle(self, place: Place, use: Use) -> WhyNot | None:
        return None

    def react(self, place: Place, message_id: int, emoji: str, done: Done[None]) -> None:
        with self._lock:
            if message := self.find(message_id):
                self._messages[message_id] = replace(message, reacted=True)
        done(None)

    def send(self, place: Place, text: str, reply_to: int | None, done: Done[int]) -> None:
        sent_id, now = next(self._own_ids), self._clock.now()
        message = ChatMessage(
            sent_id, place.channel_id, BOT_ID, self.bot_name, text, now, Sender.SELF
        )
        self.add(message)
        self.on_send(message)
        done(sent_id)

    def history(self, place: Place, limit: int, done: Done[tuple[ChatMessage, ...]]) -> None:
        with self._lock:
            newest = tuple(itertools.islice(reversed(self._messages.values()), limit))
        done(newest)

    def fetch(self, place: Place, message_id: int, done: Done[ChatMessage]) -> None:
        message = self.find(message_id)
        done(message or Refusal("unknown_message", "There is no such message."))

    def picture(self, place: Place, message_id: int, picture: Picture, done: Done[bytes]) -> None:
        done(self.files.get(picture.key, PICTURE_GONE))

    def delete(self, place: Place, message_id: int, done: Done[None]) -> None:
        with self._lock:
            self._messages.pop(message_id, None)
        done(None)

    def link(self, place: Place, message_id: int) -> str:
        return f"message {message_id}"

    def typing(self, place: Place, active: bool) -> None:
        pass

    def rename(self, guild_id: int, nickname: str | None, done: Done[None]) -> None:
        done(None)
