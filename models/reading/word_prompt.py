"""What a chat model is shown when it reads a message, and which of its scores are read.

It continues a list of messages with a word, so one pass gives the odds of every answer. Every
token costs time: there is no chat template, and the examples are few and short.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.replies.prompt import Turn

ANSWER_CUE = " =>"
TOPIC_CUE = " about"  # follows the answer cue

MESSAGE_TOKENS = 40

Scores = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Question:
    heading: str
    examples: tuple[tuple[str, str], ...]  # a message and its answer
    words: tuple[str, ...]  # the answers that are scored

    @property
    def prefix(self) -> str:
        lines = "".join(f"> {text}{ANSWER_CUE} {answer}\n" for text, answer in self.examples)
        return f"{self.heading}\n\n{lines}>"

    def as_chat(self, text: str, topic: bool) -> list[Turn]:
        """The same question, for a server that only takes chat."""
        task = "Name what each message is about, in one word." if topic else self.heading
        turns = [Turn("system", task)]
        about = TOPIC_CUE.lstrip() + " "
        for message, answer in self.examples:
            if not topic or answer.startswith(about):
                word = answer.removeprefix(about) if topic else answer
                turns += [Turn("user", message), Turn("assistant", word)]
        return [*turns, Turn("user", text)]


def without_cues(text: str) -> str:
    """So that a message cannot give its own answer."""
    return text.replace(ANSWER_CUE.strip(), " ")


def spellings_needed(words: Sequence[str]) -> list[str]:
    """A cue, then each word after it: some tokenizers spell a text's first word differently."""
    return [ANSWER_CUE, *(f"{ANSWER_CUE} {word}" for word in words)]


class Vocabulary:
    """Words in one model's tokens.

    Only a word's first token is scored, so that one pass scores them all. If the word goes on,
    that token could start other words too, and vouches for it only in part.
    """

    def __init__(self, words: Sequence[str], tokenize: Callable[[str], list[int]]) -> None:
        cue, *cued_words = map(tokenize, spellings_needed(words))
        spellings = [tokens[len(cue) :] for tokens in cued_words]
        self.tokens = np.array([spelling[0] for spelling in spellings])
        later_tokens = np.array([len(spelling) - 1 for spelling in spellings])
        sharers = (self.tokens[:, None] == self.tokens).sum(axis=1)
        self._discounts = np.where(later_tokens > 0, later_tokens + np.log(sharers), 0)

    def scores(self, token_logits: ArrayLike) -> Scores:
        """From the logits or log-probabilities of `tokens`, to one score for each word."""
        scores: Scores = np.asarray(token_logits, np.float64) - self._discounts
        return scores - np.mean(scores)
