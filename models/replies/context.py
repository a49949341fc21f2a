"""Which earlier lines the chat model is shown. Reading them is most of what a reply costs."""

import re
from collections.abc import Callable, Container, Sequence

import numpy as np

from models.chat.messages import ChatMessage, Sender
from models.chat.wording import telling_words
from models.reading.language import looks_english
from models.settings.persona import estimate_tokens

MOST_LINES = 32
_LINES_OF_A_WIDE_VIEW = 24
_NEWEST_SHOWN = 2
_NEWEST_READ_AHEAD = 5
_OWN_LINES_SECONDS = 120
_UNREAD_TOKENS = 70
_UNREAD_TOKENS_THAT_MATTER = 250
_MATTERS_FROM = 0.5
_WORTH_READING_AGAIN = 0.7
_TOKENS_FOR_A_NAME = 3

_POINTS_BACK = re.compile(
    r"\b(?:that|this|these|those|it|its|they|them|their|he|him|his|she|her|there|one|ones|we|us|our"
    r"|too|also|either|then|else|instead|same|again|which|who|agree|think|right"
    r"|about you|and you)\b",
    re.IGNORECASE,
)

Embedding = Callable[[ChatMessage], bytes]  # empty if the reader has not read it


def wide_view(earlier: Sequence[ChatMessage], cached: Container[int]) -> list[ChatMessage]:
    """Every recent line. It starts where the model's cache does, if that is not too far back."""
    first = max(0, len(earlier) - _LINES_OF_A_WIDE_VIEW)
    starts = range(max(0, len(earlier) - MOST_LINES), first)
    start = next((i for i in starts if earlier[i].id in cached), first)
    return [*filter(_heads_a_thread, earlier[:start]), *earlier[start:]]


def stands_alone(text: str, earlier: Sequence[ChatMessage]) -> bool:
    """Whether an English message can be understood without the lines before it."""
    if len(text.split()) < 5 or not looks_english(text) or _POINTS_BACK.search(text):
        return False
    members = " ".join(each.author for each in earlier if each.sender is not Sender.SELF)
    return telling_words(members).isdisjoint(telling_words(text))


def lines_that_matter(
    earlier: Sequence[ChatMessage],
    target: ChatMessage,
    cached: Container[int],
    embed: Embedding,
    needs_talk: bool,
) -> list[ChatMessage]:
    """Those in the model's cache, which cost nothing, and the others that the message needs."""
    chosen = {each.id for each in earlier if each.id in cached}
    newest = earlier[-_NEWEST_SHOWN:] if needs_talk else []
    own = (each for each in earlier[-_NEWEST_READ_AHEAD:] if each.speaker == target.speaker)
    pieces = [each for each in own if target.time - each.time <= _OWN_LINES_SECONDS]
    chosen |= {each.id for each in (*newest, *pieces)}
    chosen |= {each.id for each in earlier if _heads_a_thread(each)}
    spent = sum(_cost(each) for each in newest if each.id not in cached)
    relevance = _relevance(earlier, target, embed)
    newest_cached = max((i for i, each in enumerate(earlier) if each.id in cached), default=-1)
    for index in sorted(range(len(earlier)), key=relevance.__getitem__, reverse=True):
        line, matters = earlier[index], relevance[index] >= _MATTERS_FROM
        limit = _UNREAD_TOKENS_THAT_MATTER if matters else _UNREAD_TOKENS * needs_talk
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
    first_new = len(earlier) - _NEWEST_READ_AHEAD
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
