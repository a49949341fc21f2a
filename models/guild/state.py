"""What is stored for a guild. It holds ids and times, and never a message's text."""

from typing import Any

from pydantic import BaseModel


class GuildState(BaseModel):
    settings: dict[str, Any] = {}  # changes made in Discord or the panel
    opted_out: set[int] = set()

    mood: str = "neutral"  # the waking mood, kept through sleep
    mood_held_until: float = 0
    asleep: bool = False
    awake_until: float = 0  # woken during sleep hours
    paused_until: float = 0
    nickname: str | None = None  # the last one that it gave itself

    unprompted: list[tuple[float, int]] = []  # time and channel, for the last day
    awaiting_person: list[int] = []  # channels where an unprompted message is the last word
    ignored: int = 0  # unprompted messages in a row that nobody took up
    engaged: dict[int, float] = {}  # members greeted in the last day
    recent_topics: list[str] = []

    seen_posts: dict[str, list[str]] = {}  # by feed
    shared_posts: list[str] = []
    forgotten_at: float = 0  # messages from before are never read back into a context
