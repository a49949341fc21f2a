"""Scores words after many messages in one pass, over one cached copy of the shared prefix."""

from collections.abc import Callable, Sequence

from adapters.llm.llama.chat_format import Defuser
from adapters.llm.llama.native import BATCH_TOKENS, Context, Entry, Weights
from adapters.llm.word_reader import WordScores
from models.reading.excerpts import clip
from models.reading.word_prompt import (
    ANSWER_CUE,
    MESSAGE_TOKENS,
    TOPIC_CUE,
    Question,
    Scores,
    Vocabulary,
)

BATCH_MESSAGES = 8

_PREFIX_SEQUENCE = BATCH_MESSAGES


class LocalScorer:
    def __init__(self, weights: Weights, defuse: Defuser, question: Question, threads: int) -> None:
        self._weights = weights
        self._defuse = defuse
        self._words = Vocabulary(question.words, weights.tokenize)
        self._answer_cue = self._continuation(ANSWER_CUE)
        self._topic_cue = self._continuation(TOPIC_CUE)
        self.prefix = weights.tokenize_prompt(question.prefix)
        # Its own context, or attention would have to step over every conversation.
        self.context = Context(weights, len(self.prefix) + BATCH_TOKENS, BATCH_MESSAGES + 1)
        self.context.set_threads(threads)
        for start in range(0, len(self.prefix), BATCH_TOKENS):
            part = self.prefix[start : start + BATCH_TOKENS]
            self.context.decode([Entry(_PREFIX_SEQUENCE, start, part, wants_logits=False)])

    def tokens(self, text: str) -> list[int]:
        return clip(self._continuation(f" {self._defuse(text)}"), MESSAGE_TOKENS) + self._answer_cue

    def score(
        self, texts: Sequence[str], wants_topic: Callable[[Scores], bool]
    ) -> list[WordScores]:
        return [
            scores
            for start in range(0, len(texts), BATCH_MESSAGES)
            for scores in self._score_batch(texts[start : start + BATCH_MESSAGES], wants_topic)
        ]

    def _score_batch(
        self, texts: Sequence[str], wants_topic: Callable[[Scores], bool]
    ) -> list[WordScores]:
        messages = [Entry(i, len(self.prefix), self.tokens(text)) for i, text in enumerate(texts)]
        for message in messages:
            self.context.copy(_PREFIX_SEQUENCE, message.sequence)
        answers = self._decode(messages)
        cues = [
            Entry(sequence, position + len(tokens), self._topic_cue)
            for sequence, position, tokens, _ in messages
            if wants_topic(answers[sequence])
        ]
        topics = self._decode(cues) if cues else {}
        for message in messages:
            self.context.clear(message.sequence)
        return [(scores, topics.get(sequence)) for sequence, scores in answers.items()]

    def _decode(self, entries: Sequence[Entry]) -> dict[int, Scores]:
        return {
            entry.sequence: self._words.scores(self.context.logits(row)[self._words.tokens])
            for entry, row in zip(entries, self.context.decode(entries), strict=True)
        }

    def _continuation(self, text: str) -> list[int]:
        """Without the space that some tokenizers put before a text."""
        lead = self._weights.tokenize("a\n")
        tokens = self._weights.tokenize("a\n" + text)
        return tokens[len(lead) :] if tokens[: len(lead)] == lead else self._weights.tokenize(text)
