"""Subjects for openers. A small model asked for "any topic" finds the same one each time."""

import random
from collections.abc import Collection

TOPICS = (
    "a song stuck in your head", "favourite snacks", "plans for the weekend", "video games",
    "a film worth seeing twice", "books", "pets", "the weather", "dream holidays", "breakfast",
    "a new hobby", "small wins this week", "comfort food", "favourite seasons", "superpowers",
    "concerts", "drawing and art", "board games", "tea or coffee", "childhood cartoons",
    "space", "favourite animals", "cooking", "music for working", "ways to relax",
    "a skill worth learning", "hometowns", "ice cream flavours", "morning routines", "karaoke",
)  # fmt: skip
REMEMBERED_TOPICS = 20


def fresh_topic(recent: Collection[str], rng: random.Random) -> str:
    return rng.choice([topic for topic in TOPICS if topic not in recent])
