"""Moods: how often the bot speaks, and how."""

import random
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mood:
    name: str
    energy: float  # shortens the gap between unprompted messages; opens topics
    sociability: float  # lowers every bar for joining in
    impulsiveness: float  # the chance that it acts on an opening
    emoji: str
    prompt_line: str


ASLEEP = Mood("asleep", 0.0, 0.0, 0.0, "💤", "")

WAKING = (
    Mood("neutral", 0.5, 0.6, 0.5, "🙂", ""),
    Mood("bubbly", 0.9, 0.95, 0.8, "🫧", "You feel bubbly."),
    Mood("excited", 1.0, 0.85, 0.9, "🤩", "You feel excited."),
    Mood("curious", 0.7, 0.75, 0.6, "🔎", "You feel curious."),
    Mood("silly", 0.8, 0.8, 0.85, "🤪", "You feel silly."),
    Mood("caring", 0.5, 0.85, 0.5, "🤗", "You feel caring."),
    Mood("cozy", 0.35, 0.65, 0.4, "☕", "You feel cozy."),
    Mood("dreamy", 0.3, 0.45, 0.4, "🌙", "You feel dreamy."),
    Mood("serious", 0.55, 0.4, 0.3, "🧐", "You feel serious."),
    Mood("wistful", 0.25, 0.35, 0.3, "🍂", "You feel wistful."),
    Mood("shy", 0.3, 0.2, 0.25, "🙈", "You feel shy."),
    Mood("sleepy", 0.1, 0.3, 0.2, "🥱", "You feel sleepy."),
)

MOODS = {mood.name: mood for mood in (*WAKING, ASLEEP)}


def next_mood(current: Mood, rng: random.Random) -> Mood:
    """Drifts to a mood of like energy, as a leap from sleepy to excited reads as a fault."""
    others = [mood for mood in WAKING if mood is not current]
    return rng.choices(others, [1.1 - abs(mood.energy - current.energy) for mood in others])[0]
