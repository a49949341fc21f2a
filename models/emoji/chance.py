"""Whether to react: a set share of messages, spent on those that call for it most."""

import math
from dataclasses import dataclass

from models.emoji.palette import HEAVY, PUZZLED
from models.emoji.ranking import Ranking
from models.reading.danger import may_be_danger
from models.reading.reading import Reading

# All in log-odds.
_APPEAL_SLOPE = 16  # from no appeal to full appeal
_USUAL_APPEAL = 0.2
_STEP_PER_REACTION_OWED = 0.3
_LARGEST_CORRECTION = 12

_RAREST_STREAK = 1 / 20  # it ends a streak that an even roll would give less often than this

_LEAST_WORTH = 0.1  # so that confidence still counts among messages that are worth nothing
_HEAVY_CAUTION = 0.8
_PUZZLED_INTEREST = 0.25


def appeal(reading: Reading, ranking: Ranking) -> float | None:
    """From 0, where a reaction is unwelcome, to 1. None if no model could say."""
    if may_be_danger(reading) or reading.is_scam or reading.feelings.get("hostility", 0) >= 0.5:
        return 0
    if not ranking.candidates:
        return None
    best = ranking.candidates[0]
    # Pity or a scowl that misreads a message is worse than a needless thumbs-up.
    confidence = _HEAVY_CAUTION * best.score**3 if best.emoji in HEAVY else best.score
    interest = _PUZZLED_INTEREST if best.emoji in PUZZLED else 1
    return (_LEAST_WORTH + (1 - _LEAST_WORTH) * reading.worth) * max(confidence, 0.01) * interest


def draw_weight(appeal: float | None) -> float:
    """For choosing one of several earlier messages."""
    return (_USUAL_APPEAL if appeal is None else appeal) ** 2


@dataclass(slots=True)
class ReactionShare:
    """Raises the odds while it is behind its share, and lowers them while it is ahead."""

    owed: float = 0  # reactions

    def roll(self, share: float, appeal: float | None, streak: int, dice: float) -> bool:
        """`streak` is how many messages in a row got one. `dice` is a random number below 1."""
        if appeal is None or share in (0, 1):
            return dice < share
        won = appeal > 0 and share**streak >= _RAREST_STREAK and dice < self._chance(share, appeal)
        limit = _LARGEST_CORRECTION / _STEP_PER_REACTION_OWED
        self.owed = max(-limit, min(limit, self.owed + share - won))
        return won

    def _chance(self, share: float, appeal: float) -> float:
        log_odds = (
            2 * math.log(share / (1 - share))  # twice, as the spread of appeal flattens it
            + _APPEAL_SLOPE * (math.sqrt(appeal) - math.sqrt(_USUAL_APPEAL))
            + _STEP_PER_REACTION_OWED * self.owed
        )
        return (1 + math.tanh(log_odds / 2)) / 2
