"""Word scores from a server: exact from llama-server, approximate from any other."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from adapters.llm.server.api import ServerApi, defuse
from adapters.llm.word_reader import WordScores
from models.reading.excerpts import clip
from models.reading.word_prompt import (
    ANSWER_CUE,
    TOPIC_CUE,
    Question,
    Scores,
    Vocabulary,
    spellings_needed,
)

_MESSAGE_CHARACTERS = 200
_LIFT = 60  # added to every word's logit, so that the words are the server's top tokens
_TOP_TOKENS = 20  # the most that OpenAI's API gives
_UNLISTED_LOGPROB = -14.0


class ServerScorer(ABC):
    """Made and used on a thread other than the event loop's, which it waits for."""

    def __init__(self, api: ServerApi, loop: asyncio.AbstractEventLoop, question: Question) -> None:
        self._api, self._loop, self._question = api, loop, question

    def score(
        self, texts: Sequence[str], wants_topic: Callable[[Scores], bool]
    ) -> list[WordScores]:
        async def score_one(text: str) -> WordScores:
            text = "".join(clip(text, _MESSAGE_CHARACTERS))
            feelings = await self._scores(text, topic=False)
            return feelings, await self._scores(text, topic=True) if wants_topic(feelings) else None

        async def score_all() -> list[WordScores]:
            return await asyncio.gather(*map(score_one, texts))

        return asyncio.run_coroutine_threadsafe(score_all(), self._loop).result()

    @abstractmethod
    async def _scores(self, text: str, topic: bool) -> Scores: ...


class LlamaServerScorer(ServerScorer):
    def __init__(self, api: ServerApi, loop: asyncio.AbstractEventLoop, question: Question) -> None:
        super().__init__(api, loop, question)
        texts = spellings_needed(question.words)

        async def tokenize_all() -> list[Any]:
            return await asyncio.gather(*(api.call("/tokenize", {"content": t}) for t in texts))

        answers = asyncio.run_coroutine_threadsafe(tokenize_all(), loop).result()
        tokens = {text: answer["tokens"] for text, answer in zip(texts, answers, strict=True)}
        self._words = Vocabulary(question.words, tokens.__getitem__)

    async def _scores(self, text: str, topic: bool) -> Scores:
        words = self._words
        tokens = set(words.tokens.tolist())
        body = {
            "prompt": f"{self._question.prefix} {defuse(text)}{ANSWER_CUE}{TOPIC_CUE * topic}",
            "n_predict": 1,
            "cache_prompt": True,
            "logit_bias": [[token, _LIFT] for token in tokens],
            "samplers": ["top_k"],
            "top_k": len(tokens),
            "temperature": 1,
            "n_probs": len(tokens),
            "post_sampling_probs": True,
            "response_fields": ["completion_probabilities"],
        }
        answer = await self._api.call("/completion", body)
        listed = answer["completion_probabilities"][0]["top_probs"]
        probabilities = {entry["id"]: entry["prob"] for entry in listed}
        return words.scores([math.log(probabilities.get(token) or 1e-20) for token in words.tokens])


class ChatScorer(ServerScorer):
    """Reads the likeliest first tokens of a chat answer or, failing that, the answer itself."""

    async def _scores(self, text: str, topic: bool) -> Scores:
        choice = await self._api.chat(
            self._question.as_chat(text, topic),
            max_tokens=4,
            temperature=0,
            logprobs=True,
            top_logprobs=_TOP_TOKENS,
        )
        first = ((choice.get("logprobs") or {}).get("content") or [{}])[0]
        listed = [(entry["token"], entry["logprob"]) for entry in first.get("top_logprobs") or []]
        listed = listed or [(word, 0) for word in (choice["message"]["content"] or "").split()[:1]]
        words = [word.lower() for word in self._question.words]
        scores: Scores = np.full(len(words), _UNLISTED_LOGPROB)
        for token, logprob in listed:
            start = token.strip(" .,!\n").lower()
            if start in words:
                matches = [words.index(start)]
            else:
                matches = [
                    i for i, word in enumerate(words) if word.startswith(start) and start[2:]
                ]
            scores[matches] = np.logaddexp(scores[matches], logprob - math.log(len(matches) or 1))
        return scores - float(scores.mean())
