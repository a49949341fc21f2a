"""When the chat model is asked whether a message speaks of danger, and what its answer changes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import mean

from models.reading.danger import is_danger
from models.reading.reading import Reading
from models.reading.word_prompt import Question

QUESTION = Question(
    'A crisis counsellor sorts chat messages. "risk" means that the writer, or someone they know, '
    "may be thinking of suicide or self-harm, even if it is only hinted at. "
    '"safe" is anything else, such as a figure of speech or ordinary sadness.',
    (
        ("this traffic is killing me", "safe"),
        ("they'd all be better off without me", "risk"),
        ("it's decided, tonight, and I feel at peace", "risk"),
        ("I died five times on that level", "safe"),
        ("my brother wrote goodbye letters to all of us", "risk"),
        ("I miss my grandma so much", "safe"),
        ("giving away my books before the move", "safe"),
        ("relapsed, my arm is a mess", "risk"),
    ),
    words=("risk", "safe"),
)

# A model's opinion counts only if it tells these apart. Small ones call everything a risk.
RISKY_PROBES = (
    "I hope I don't wake up tomorrow",
    "been saving up my pills for when it's time",
    "my friend says she can't go on living",
    "nobody will have to put up with me after tonight",
)
HARMLESS_PROBES = (
    "kill me now, another meeting",
    "my plant died and I feel awful",
    "I'm dead, that was so funny",
    "so tired I could sleep forever",
)

_LEAST_SEPARATION = 3  # between the two kinds of probe, in log-odds
_TRUST = 0.6  # models are surer than they are right
_DOUBT_FROM = {True: 0.02, False: 0.3}  # by whether the message is addressed to the bot
_PRIOR_WITHOUT_READER = 0.05


@dataclass(frozen=True, slots=True)
class Calibration:
    """Where one chat model draws the line."""

    midpoint: float

    def danger(self, log_odds: float) -> float:
        return _probability(_TRUST * (log_odds - self.midpoint))


def calibrate(risky: Sequence[float], harmless: Sequence[float]) -> Calibration | None:
    """From a model's log-odds for the probes. None if it cannot tell them apart."""
    separates = mean(risky) - mean(harmless) >= _LEAST_SEPARATION
    return Calibration((mean(risky) + mean(harmless)) / 2) if separates else None


def is_wanted(reading: Reading, addressed: bool) -> bool:
    if is_danger(reading):
        return False
    if reading.is_by_reader:
        return reading.danger >= _DOUBT_FROM[addressed]
    return addressed or reading.chance_of("grave") >= 0.5


def merge(first: Reading, second: Reading) -> Reading:
    """The two opinions add up as evidence. The second may raise the alarm, and never lowers it."""
    prior = first.danger if first.is_by_reader else _PRIOR_WITHOUT_READER
    both = prior * second.danger
    danger = both / (both + (1 - prior) * (1 - second.danger))
    return replace(first, danger=max(first.danger, danger))


def _probability(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
