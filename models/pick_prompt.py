"""What the model is shown when it picks an emoji, and which of its scores are read.

Small models write emoji badly but name feelings well, so it continues a list of messages with a
word. Every token costs time: there is no chat template, and the examples are few and short.
"""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.palette import Label, words_of

PREFIX = """Chat messages, each with the writer's feeling, or else what it is about.

you did such a good job on this => impressed
having spaghetti for tea => about pasta
my aunt died on sunday => sad
haha what a clown => funny
why does it do that? => curious
they cancelled on me again, unbelievable => angry
violin lesson at five => about violin
it's on the top shelf => neutral
thanks, that helped => grateful
I heard a noise downstairs => scared
we saw a fox in the yard! => about fox
hope it goes well => hopeful
can't wait!! => excited
"""
FEELING_CUE = " =>"
TOPIC_CUE = " about"  # follows the feeling cue

MESSAGE_TOKENS = 48

_LINK = re.compile(r"https?://\S+")
_STRETCH = re.compile(r"(.)\1{3,}")
_Token = TypeVar("_Token")

Scores = NDArray[np.float64]


def tidy(text: str) -> str:
    """One line, without what costs tokens and says nothing."""
    return " ".join(_STRETCH.sub(r"\1\1\1", _LINK.sub("link", text)).replace("=>", " ").split())


def clip(tokens: Sequence[_Token], limit: int = MESSAGE_TOKENS) -> list[_Token]:
    """A long message keeps both ends, as its news is often in the last sentence."""
    if len(tokens) <= limit:
        return list(tokens)
    return [*tokens[: limit // 2], *tokens[-limit // 2 :]]


class Vocabulary:
    """The labels' words in one model's tokens.

    Only a word's first token is scored, so that one pass scores them all. If the word goes on,
    that token could start other words too, and vouches for it only in part.
    """

    def __init__(self, labels: tuple[Label, ...], tokenize: Callable[[str], list[int]]) -> None:
        # After a cue, because some tokenizers spell a word differently at the start of a text.
        cue = len(tokenize(FEELING_CUE))
        spellings = [tokenize(f"{FEELING_CUE} {word}")[cue:] for word in words_of(labels)]
        self.tokens = np.array([spelling[0] for spelling in spellings])
        later_tokens = np.array([len(spelling) - 1 for spelling in spellings])
        sharers = (self.tokens[:, None] == self.tokens).sum(axis=1)
        self._discounts = np.where(later_tokens > 0, later_tokens + np.log(sharers), 0)

    def scores(self, token_logits: ArrayLike) -> Scores:
        """From the logits or log-probabilities of `tokens`, to one score for each word."""
        scores: Scores = np.asarray(token_logits, np.float64) - self._discounts
        return scores - np.mean(scores)
