"""Compares texts by their words, without having to keep them."""

import re
from difflib import SequenceMatcher

Wording = tuple[int, ...]  # a hash for each word or emoji

_COMPARED_WORDS = 60
_WORD_OR_EMOJI = re.compile(r"\w+|[\u2190-\u2bff\U0001f000-\U0001faff]")
# Chinese and Japanese have no spaces, so each pair of characters counts as a word.
_TELLING_WORD = re.compile(r"([^\W\u3040-\u9fff]{3,})|(?=([\u3040-\u9fff]{2}))")


def wording(text: str) -> Wording:
    return tuple(map(hash, _WORD_OR_EMOJI.findall(text.casefold()) or [text]))


def near_copy(one: Wording, other: Wording) -> bool:
    starts = one[:_COMPARED_WORDS], other[:_COMPARED_WORDS]
    return SequenceMatcher(None, *starts, autojunk=False).ratio() >= 0.85


def telling_words(text: str) -> set[str]:
    """Those long enough to give something away."""
    return {word or pair for word, pair in _TELLING_WORD.findall(text.casefold())}
