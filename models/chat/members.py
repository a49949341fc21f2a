"""The members who have lately talked in a guild. They live in memory only."""

import math
from dataclasses import dataclass

from models.chat.messages import ChatMessage, Presence
from models.moment import DAY

LATELY = 3 * DAY


@dataclass(slots=True)
class Concern:
    """For a member who has lately written of suicide or self-harm."""

    name: str
    until: float = 0
    answers: int = 0
    answered_at: float = -math.inf
    alerted_at: float = -math.inf


@dataclass(slots=True)
class Member:
    id: int
    name: str
    channel_id: int
    last_talked: float
    online: bool = True
    activity: str | None = None
    first_talked: float = math.inf
    presence_known: bool = False
    role_ids: tuple[int, ...] = ()

    def talked(self, message: ChatMessage, now: float) -> None:
        self.channel_id, self.last_talked = message.channel_id, now
        self.first_talked = min(self.first_talked, message.time)
        if not (message.proxied and self.name):
            self.name = message.author
        if not message.proxied:
            self.role_ids = message.role_ids

    def update(self, presence: Presence) -> str | None:
        """What they have just done, if anything. A new avatar also brings a presence event."""
        came_online = presence.online and not self.online
        # The next song in a playlist is no news.
        started = presence.online and presence.activity and not self.activity
        if not self.presence_known:  # they may have been at it since before they talked
            started = started and (presence.activity_since or -math.inf) >= self.first_talked
        self.online, self.activity, self.presence_known = presence.online, presence.activity, True
        if started:
            return f"{self.name} started {presence.activity}"
        return f"{self.name} came online" if came_online else None
