"""From the model's ranking to the one emoji that is posted."""

import random
from collections.abc import Sequence

from models.emoji.palette import alike
from models.emoji.ranking import Ranking

FALLBACK = "💙"

# A candidate is as good as the best if it means the same and reaches this share of its score.
NEAR_EQUAL = 0.93


def choose_emoji(ranking: Ranking, recent: Sequence[str], rng: random.Random) -> str:
    """The best emoji, or one of its near-equals if the channel has seen the best lately."""
    if not ranking.candidates:
        return FALLBACK
    best = ranking.candidates[0]
    if best.emoji not in recent:
        return best.emoji
    equals = [
        each.emoji
        for each in ranking.candidates
        if each.score >= best.score * NEAR_EQUAL and alike(each.emoji, best.emoji)
    ]
    fewest_uses = min(map(recent.count, equals))
    return rng.choice([emoji for emoji in equals if recent.count(emoji) == fewest_uses])
