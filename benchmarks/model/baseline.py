"""The plain way: one llama-cpp-python chat completion for each pick and each reply."""

import time

import emoji
from llama_cpp import Llama

from adapters.llm.process.threads import ThreadGovernor
from models.emoji.choice import FALLBACK
from models.work import TEMPERATURE

INSTRUCTION = (
    "You are Miku, a cheerful virtual singer. "
    "React to the user's message with a single emoji. Write only the emoji."
)
PERSONA = (
    "You are Miku, a cheerful virtual singer, chatting with friends on Discord. "
    "Reply to the last message in one or two short sentences."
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

    def reply(self, lines, like):
        """Seconds for a reply to some "Name: text" lines, of as many tokens as the text `like`."""
        messages = [{"role": "system", "content": PERSONA}]
        messages += [{"role": "user", "content": "\n".join(lines)}]
        started = time.perf_counter()
        self._llama.create_chat_completion(
            messages,
            max_tokens=len(self._llama.tokenize(like.encode(), add_bos=False)) + 1,
            temperature=TEMPERATURE,
            logit_bias={self._llama.token_eos(): -100},
        )
        return time.perf_counter() - started
