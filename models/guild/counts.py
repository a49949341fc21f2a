"""Stored counts of how the bot is received. They hold no text and no member's id."""

from collections import Counter
from typing import Literal

from models.moment import DAY

DAYS_KEPT = 7
MAX_CHANNELS_A_DAY = 500
MAX_FAVOURITES = 200

Counted = Literal["said", "unprompted", "answered", "reactions", "thumbs_up", "thumbs_down"]
DailyCounts = dict[int, dict[int, dict[Counted, int]]]  # by day (in UTC), then by channel


def day_of(wall: float) -> int:
    return int(wall // DAY)


def add(counts: DailyCounts, day: int, channel_id: int, what: Counted, amount: int = 1) -> None:
    channels = counts.setdefault(day, {})
    if channel_id in channels or len(channels) < MAX_CHANNELS_A_DAY:
        here = channels.setdefault(channel_id, {})
        here[what] = max(0, here.get(what, 0) + amount)


def lately(counts: DailyCounts, wall: float) -> DailyCounts:
    today = day_of(wall)
    return {day: each for day, each in counts.items() if today - DAYS_KEPT < day <= today + 1}


def totals(counts: DailyCounts, wall: float) -> dict[int, Counter[Counted]]:
    found: dict[int, Counter[Counted]] = {}
    for channels in lately(counts, wall).values():
        for channel_id, here in channels.items():
            found.setdefault(channel_id, Counter()).update(here)
    return found


def add_favourite(favourites: dict[str, int], emoji: str, amount: int) -> None:
    """Past the limit the least used gives way, and of those the one used longest ago."""
    if (uses := favourites.pop(emoji, 0) + amount) > 0:
        if len(favourites) >= MAX_FAVOURITES:
            del favourites[min(favourites, key=favourites.__getitem__)]
        favourites[emoji] = uses
