"""What is stored for a guild. It holds ids and times, and never a message's text."""

from typing import Any

from pydantic import BaseModel

from models.guild.counts import DailyCounts
from models.guild.quiet_times import still_running


class Ledger(BaseModel):
    """What its unprompted messages have used up."""

    unprompted: list[tuple[float, int]] = []  # time and channel (a thread's parent), for a day
    awaiting_person: list[int] = []  # channels where an unprompted message is the last word
    ignored: int = 0  # unprompted messages in a row that nobody took up
    engaged: dict[int, float] = {}  # members greeted in the last day
    recent_topics: list[str] = []
    seen_posts: dict[str, list[str]] = {}  # by feed
    shared_posts: list[str] = []

    def forget_greeted_before(self, time: float) -> None:
        self.engaged = {member: at for member, at in self.engaged.items() if at >= time}


class GuildState(Ledger):
    settings: dict[str, Any] = {}  # changes made in Discord or the panel

    mood: str = "neutral"  # the waking mood, kept through sleep
    mood_held_until: float = 0
    asleep: bool = False
    awake_until: float = 0  # woken during sleep hours
    paused_until: float = 0
    # These three are by channel or thread, and by the wall clock.
    channels_paused_until: dict[int, float] = {}
    shushed_until: dict[int, float] = {}
    backed_off_until: dict[int, float] = {}  # after a thumbs down
    nickname: str | None = None  # the last one that it gave itself

    daily_counts: DailyCounts = {}
    favourite_emoji: dict[str, int] = {}  # how often members have reacted with each

    opted_out: set[int] = set()
    ignored_by_role: dict[int, tuple[int, ...]] = {}  # members, and the ignored roles they had
    # These three are by the chat's clock.
    opted_in_at: dict[int, float] = {}  # what that member wrote earlier stays unread
    last_opt_out_at: float = 0
    forgotten_at: float = 0  # no message from before is used again
    has_used_notes: bool = False  # then its lines in a channel's history may hold one

    def drop_ended_quiet_times(self, wall: float) -> None:
        self.channels_paused_until = still_running(self.channels_paused_until, wall)
        self.shushed_until = still_running(self.shushed_until, wall)
        self.backed_off_until = still_running(self.backed_off_until, wall)

    @classmethod
    def from_stored(cls, stored: str | None) -> "GuildState":
        return cls.model_validate_json(stored or "{}")

    def to_stored(self) -> str:
        return self.model_dump_json(exclude_defaults=True)
