"""What /catchup shows: points that the model wrote and the chat bears out, or else quotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from models.chat.conversation import as_line
from models.chat.messages import ChatMessage
from models.chat.wording import telling_words
from models.replies.checks import may_quote
from models.replies.markup import mask_spoilers
from models.replies.prompt import one_line, speaker_name
from models.settings.persona import estimate_tokens
from models.work import Completion, Line

MOST_QUOTED = 5  # so few messages are quicker to read than to sum up
_LINE_CHARACTERS = 280
_MOST_POINTS = 8
_STEM = 4
_BULLET = re.compile(r"^\s*(?:[-•*]|\d+[.)])\s+|\*\*")
_NUMBER = re.compile(r"\d+")


def lines_of(messages: Sequence[ChatMessage]) -> list[Line]:
    lines = map(as_line, messages)
    return [
        replace(line, text=one_line(mask_spoilers(line.text), _LINE_CHARACTERS), own=False)
        for line in lines
    ]


def in_parts(lines: Sequence[Line], most_tokens: int) -> list[list[Line]]:
    """Of about equal size, so that the last is not a few stray lines."""
    costs = [estimate_tokens(f"{speaker_name(line)}: {line.text}") + 2 for line in lines]
    size = sum(costs) / (sum(costs) // most_tokens + 1)
    parts: dict[int, list[Line]] = {}
    spent = 0
    for line, cost in zip(lines, costs, strict=True):
        parts.setdefault(int(spent // size), []).append(line)
        spent += cost
    return list(parts.values())


def points(completion: Completion, lines: Sequence[Line], blocked: Sequence[str]) -> list[str]:
    written = completion.text.splitlines()[: -1 if completion.cut_off else None]
    members = list({speaker_name(line) for line in lines})
    found = (_BULLET.sub("", each).strip() for each in written)
    fit = (p for p in found if _is_borne_out(p, lines) and may_quote(p, members, blocked))
    return list(dict.fromkeys(fit))[:_MOST_POINTS] or list(quotes(_fullest(lines)))


def quotes(lines: Sequence[Line]) -> Iterator[str]:
    return (f"{speaker_name(line)}: “{line.text}”" for line in lines)


def _fullest(lines: Sequence[Line]) -> list[Line]:
    """The longest line of each of those who said the most."""
    by_speaker = {line.speaker: line for line in sorted(lines, key=lambda line: len(line.text))}
    chosen = sorted(by_speaker.values(), key=lambda line: -len(line.text))[:MOST_QUOTED]
    return [line for line in lines if line in chosen]


def _is_borne_out(point: str, lines: Sequence[Line]) -> bool:
    """Whoever it begins with must have said something like it, and more so than anyone else."""
    said: dict[str, set[str]] = {}
    for line in lines:
        said.setdefault(speaker_name(line), set()).update(_stems(line.text))
    starts = (name for name in said if point.casefold().startswith(name.casefold()))
    if (who := max(starts, key=len, default=None)) is None:
        return False
    named = [name for name in said if name.casefold() in point.casefold()]
    stems = _stems(point) - _stems(" ".join(said))
    shared = {name: len(stems & words) for name, words in said.items()}
    others = (count for name, count in shared.items() if name not in named)
    numbers = set(_NUMBER.findall(" ".join(f"{line.speaker} {line.text}" for line in lines)))
    return (
        shared[who] > 0
        and shared[who] >= max(others, default=0)
        and numbers.issuperset(_NUMBER.findall(point))
    )


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in telling_words(text) if len(word) > 3 or not word.isascii()}
