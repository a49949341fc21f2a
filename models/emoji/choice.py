"""From the model's ranking to the one emoji that is posted."""

import random
from collections.abc import Mapping, Sequence

from models.emoji.palette import EMOJI, HEAVY, alike, plain_form
from models.emoji.ranking import Ranking

FALLBACK = "💙"

# A candidate is as good as the best if it means the same and reaches this share of its score.
NEAR_EQUAL = 0.93


def choose_emoji(
    ranking: Ranking,
    recent: Sequence[str],
    rng: random.Random,
    favourites: Mapping[str, int] | None = None,
) -> str:
    """Of the best emoji and its near-equals, the one that the channel has seen least lately.

    `favourites`, how often members use each emoji, settles what is then still a tie.
    """
    if not ranking.candidates:
        return FALLBACK
    best = ranking.candidates[0]
    equals = [
        each.emoji
        for each in ranking.candidates
        if each.score >= best.score * NEAR_EQUAL and alike(each.emoji, best.emoji)
    ]
    fewest_uses = min(map(recent.count, equals))
    tied = [emoji for emoji in equals if recent.count(emoji) == fewest_uses]
    if best.emoji in EMOJI and (favourite := _favourite(tied, favourites or {})):
        return favourite
    return rng.choice(tied) if best.emoji in recent else best.emoji


def _favourite(tied: Sequence[str], favourites: Mapping[str, int]) -> str | None:
    """Members may roll their eyes at each other all day, and from the bot that still stings."""
    harmless = [each for each in tied if each in EMOJI and each not in HEAVY]
    uses = {plain_form(emoji): count for emoji, count in favourites.items()}
    most_used = max(harmless, key=lambda each: uses.get(plain_form(each), 0), default=None)
    if most_used is None:
        return None
    count, of_first = (uses.get(plain_form(each), 0) for each in (most_used, tied[0]))
    return most_used if count and count >= of_first else None
