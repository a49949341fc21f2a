"""Which earlier lines the chat model is shown. Reading them is most of what a reply costs."""

from collections.abc import Callable, Container, Sequence

import numpy as np

from models.chat.messages import ChatMessage, Sender
from models.chat.wording import telling_words
from models.settings.persona import estimate_tokens

MOST_LINES = 32
_LINES_OF_A_WIDE_VIEW = 24
_ALWAYS_SHOWN = 2  # the newest
_UNREAD_TOKENS = 70
_UNREAD_TOKENS_THAT_MATTER = 250
_MATTERS_FROM = 0.5
_WORTH_READING_AGAIN = 0.7
_TOKENS_FOR_A_NAME = 3

Embedding = Callable[[ChatMessage], bytes]  # empty if the reader has not read it


def wide_view(earlier: Sequence[ChatMessage], cached: Container[int]) -> list[ChatMessage]:
    """Every recent line. It starts where the model's cache does, if that is not too far back."""
    first = max(0, len(earlier) - _LINES_OF_A_WIDE_VIEW)
    starts = range(max(0, len(earlier) - MOST_LINES), first)
    start = next((i for i in starts if earlier[i].id in cached), first)
    return [*filter(_heads_a_thread, earlier[:start]), *earlier[start:]]


def lines_that_matter(
    earlier: Sequence[ChatMessage], target: ChatMessage, cached: Container[int], embed: Embedding
) -> list[ChatMessage]:
    """Those in the model's cache, which cost nothing, and the newest and most telling others."""
    chosen = {each.id for each in earlier if each.id in cached}
    chosen |= {each.id for each in earlier[-_ALWAYS_SHOWN:]}
    chosen |= {each.id for each in earlier if _heads_a_thread(each)}
    spent = sum(_cost(each) for each in earlier[-_ALWAYS_SHOWN:] if each.id not in cached)
    relevance = _relevance(earlier, target, embed)
    newest_cached = max((i for i, each in enumerate(earlier) if each.id in cached), default=-1)
    for index in sorted(range(len(earlier)), key=relevance.__getitem__, reverse=True):
        line, matters = earlier[index], relevance[index] >= _MATTERS_FROM
        limit = _UNREAD_TOKENS_THAT_MATTER if matters else _UNREAD_TOKENS
        # A line from before the cache's end has all that follows it read again.
        is_cheap = index > newest_cached or relevance[index] >= _WORTH_READING_AGAIN
        if line.id not in chosen and is_cheap and spent + _cost(line) <= limit:
            chosen.add(line.id)
            spent += _cost(line)
    return [each for each in earlier if each.id in chosen]


def lines_to_read_ahead(
    earlier: Sequence[ChatMessage], cached: Container[int]
) -> list[ChatMessage]:
    """The cached lines and the newest. Old ones leave now, so that no reply waits for that."""
    newest_cached = max((i for i, each in enumerate(earlier) if each.id in cached), default=-1)
    first_new = max(newest_cached + 1, len(earlier) - MOST_LINES // 4)
    lines = [each for i, each in enumerate(earlier) if each.id in cached or i >= first_new]
    # The oldest line of a full conversation is about to be pushed out of it.
    if len(lines) > MOST_LINES - 4 or (lines and lines[0] not in earlier[-MOST_LINES - 8 :]):
        return lines[-MOST_LINES // 3 :]
    return lines


def _relevance(
    earlier: Sequence[ChatMessage], target: ChatMessage, embed: Embedding
) -> list[float]:
    words, meaning = telling_words(target.text), np.frombuffer(embed(target), np.float16)
    line_words = [telling_words(each.shown) for each in earlier]
    rare = {w for w in words if len(w) >= 5 and sum(w in each for each in line_words) <= 2}
    scores = []
    for back, (line, own_words) in enumerate(zip(earlier[::-1], line_words[::-1], strict=True)):
        other = np.frombuffer(embed(line), np.float16)
        score = float(meaning @ other) if len(meaning) == len(other) else 0.0
        score += 0.3 * bool(rare & own_words) + 0.1 / (1 + back)
        score += 0.1 * (line.speaker == target.speaker or line.sender is Sender.SELF)
        is_named = line.sender is not Sender.SELF and bool(telling_words(line.author) & words)
        scores.append(score + 0.3 * is_named)
    return scores[::-1]


def _heads_a_thread(line: ChatMessage) -> bool:
    return bool(line.thread_title) or line.id == line.channel_id


def _cost(line: ChatMessage) -> int:
    return estimate_tokens(line.shown) + _TOKENS_FOR_A_NAME
