"""What a chat model is shown when it reads a message, and which of its scores are read.

Small models write emoji badly but name feelings well, so it continues a list of messages with a
word. Every token costs time: there is no chat template, and the examples are few and short.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.replies.prompt import Turn

PREFIX = """\
Comments from a forum, each with the emotion it expresses, or else what it is about.

> Great job, most people give up. => impressed
> having spaghetti for tea => about pasta
> Lol my uncle says the same thing => funny
> my aunt died on sunday => grief
> Why did they move it? => curious
> They cancelled on me again, useless idiots. => angry
> I love that show, I grew up on it. => love
> can't wait!! => excited
> Thanks! I found it at a yard sale. => grateful
> I heard a noise downstairs => scared
> Wow, I never knew he was Dutch. => surprised
> we saw a fox in the yard! => about fox
> Sorry, I meant the other one. => sorry
> Hope they sign him before June. => hopeful
> Ew, it's all slimy. => gross
> I don't get what you mean => confused
> Glad you found her! => happy
> lol fun week, my dad is very ill => sad
> violin lesson at five => about violin
> Shame, the first one was better. => disappointed
> it's on the top cache => neutral
>"""
FEELING_CUE = " =>"
TOPIC_CUE = " about"  # follows the feeling cue

MESSAGE_TOKENS = 32

Scores = NDArray[np.float64]


def as_chat(text: str, topic: bool) -> list[Turn]:
    """The same question, for a server that only takes chat."""
    heading, _, *lines, _ = PREFIX.splitlines()
    task = "Name what each message is about, in one word." if topic else heading
    turns = [Turn("system", task)]
    for line in lines:
        message, _, answer = line.removeprefix("> ").partition(FEELING_CUE)
        if not topic or answer.startswith(TOPIC_CUE):
            word = answer.removeprefix(TOPIC_CUE) if topic else answer
            turns += [Turn("user", message), Turn("assistant", word.strip())]
    return [*turns, Turn("user", text)]


def spellings_needed(words: Sequence[str]) -> list[str]:
    """A cue, then each word after it: some tokenizers spell a text's first word differently."""
    return [FEELING_CUE, *(f"{FEELING_CUE} {word}" for word in words)]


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
