"""The plain way: one llama-cpp-python chat completion for each pick and each reply."""

import time

import emoji
from llama_cpp import Llama

from adapters.llm.process.threads import ThreadGovernor
from models.emoji.choice import FALLBACK
from models.replies.prompt import TEMPERATURE, reply_turns

INSTRUCTION = (
    "You are Miku, a cheerful virtual singer. "
    "React to the user's message with a single emoji. Write only the emoji."
)
THREADS = ThreadGovernor(None).threads()


class Baseline:
    def __init__(self, path):
        self._llama = Llama(
            str(path),
            n_ctx=4096,
            n_threads=THREADS,
            n_threads_batch=THREADS,
            n_gpu_layers=-1,
            verbose=False,
        )

    def pick(self, text):
        messages = [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": text}]
        answer = self._llama.create_chat_completion(messages, max_tokens=8, temperature=0)
        found = emoji.emoji_list(answer["choices"][0]["message"]["content"])
        return found[0]["emoji"] if found else FALLBACK

    def reply(self, request, tokens):
        """Seconds to the first token and to the last, for Guildmate's own prompt."""
        started = time.perf_counter()
        chunks = self._llama.create_chat_completion(
            [turn._asdict() for turn in reply_turns(request)],
            max_tokens=tokens,
            temperature=TEMPERATURE,
            logit_bias={self._llama.token_eos(): -100},
            stream=True,
        )
        times = [time.perf_counter() - started for _ in chunks]
        return times[0], times[-1]
