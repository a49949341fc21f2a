"""From turns to tokens, by the GGUF's own chat template, with people's text kept as text."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from llama_cpp.llama_chat_format import CHATML_CHAT_TEMPLATE, Jinja2ChatFormatter

from models.replies.prompt import Turn, alternate

_SLOT = re.compile(r"@@(\d+)@@")
_OPEN_THOUGHT = re.compile(r"<think>\s*$")
_OWN_SYSTEM_TURN = "/system_override"
_SAMPLE = [Turn(role, "") for role in ("system", "user", "assistant", "assistant", "user", "user")]


class Defuser:
    """Breaks up whatever a tokenizer would read as a special token.

    Tokenizing with special tokens off is not enough: it still matches those such as <think>
    that a model marks as user-defined.
    """

    def __init__(self, special_tokens: Iterable[str]) -> None:
        self.markup = frozenset(token for token in special_tokens if token.strip("▁ \t\r\n"))
        self._lengths = sorted({len(token) for token in self.markup})
        self._firsts = {token[0] for token in self.markup}

    def __call__(self, text: str) -> str:
        return "".join(
            self._defuse(text, index) if character in self._firsts else character
            for index, character in enumerate(text)
        )

    def _defuse(self, text: str, index: int) -> str:
        if text[index] in self.markup:
            return " "
        starts_one = any(text[index : index + size] in self.markup for size in self._lengths)
        return text[index] + " " * starts_one


class ChatFormat:
    """Runs the template in Jinja's sandbox, on placeholders: it never sees what people wrote."""

    def __init__(self, template: str, bos: str, eos: str, defuse: Defuser) -> None:
        self._defuse = defuse
        # SmolLM3's template adds the host's date and a preamble of its own, unless told not to.
        self._system_flag = _OWN_SYSTEM_TURN if _OWN_SYSTEM_TURN in template else ""
        # The first arrangement that the template accepts; ChatML accepts any.
        for source, keeps_system, keeps_runs in product(
            (template, CHATML_CHAT_TEMPLATE), (True, False), (True, False)
        ):
            self._keeps_system, self._keeps_runs = keeps_system, keeps_runs
            with contextlib.suppress(Exception):  # a template is a program, and may raise anything
                self._formatter = Jinja2ChatFormatter(source, eos_token=eos, bos_token=bos)
                self._frame(self._reshape(_SAMPLE))
                break

    def render(self, turns: Sequence[Turn]) -> str:
        turns = self._reshape(turns)
        return _SLOT.sub(lambda slot: self._defuse(turns[int(slot[1])].content), self._frame(turns))

    def _reshape(self, turns: Sequence[Turn]) -> Sequence[Turn]:
        if not self._keeps_system and turns[0].role == "system":
            system, first, *rest = turns
            turns = [Turn("user", f"{system.content}\n\n{first.content}"), *rest]
        return turns if self._keeps_runs else alternate(turns)

    def _frame(self, turns: Sequence[Turn]) -> str:
        messages: list[Any] = [
            {"role": turn.role, "content": f"@@{index}@@"} for index, turn in enumerate(turns)
        ]
        if turns[0].role == "system":
            messages[0]["content"] += self._system_flag
        frame = self._formatter(messages=messages, enable_thinking=False, thinking=False).prompt
        # Mistral's moves the system turn to the end, which would spoil the cache every time.
        if list(dict.fromkeys(map(int, _SLOT.findall(frame)))) != list(range(len(turns))):
            raise ValueError("The model's chat template drops or reorders turns.")
        # Some templates open a thought whatever they are told.
        return frame + "</think>\n\n" if _OPEN_THOUGHT.search(frame) else frame
