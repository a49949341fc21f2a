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
_CLAUSE_END = re.compile(r"; |, and ")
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
    """One for each member whom the model chose. A quote stands in if none of it is fit."""
    names = {speaker_name(line).casefold(): speaker_name(line) for line in lines}
    members, found = list(names.values()), dict[str, list[str]]()
    for written in completion.text.splitlines()[: -1 if completion.cut_off else None]:
        label, _, point = _BULLET.sub("", written).partition(": ")
        if who := names.get(label.strip().casefold()):
            clauses = (each.strip(" .") for each in _CLAUSE_END.split(point))
            fit = (
                c
                for c in clauses
                if _is_borne_out(who, c, lines) and may_quote(c, members, blocked)
            )
            found.setdefault(who, []).extend(fit)
    if not found:
        return list(quotes(_fullest(lines)))
    return [
        f"{who}: {'; '.join(dict.fromkeys(clauses))}"
        if clauses
        else next(quotes(_fullest([line for line in lines if speaker_name(line) == who])))
        for who, clauses in list(found.items())[:_MOST_POINTS]
    ]


def quotes(lines: Sequence[Line]) -> Iterator[str]:
    return (f"{speaker_name(line)}: “{line.text}”" for line in lines)


def _fullest(lines: Sequence[Line]) -> list[Line]:
    """The longest line of each of those who said the most."""
    by_speaker = {line.speaker: line for line in sorted(lines, key=lambda line: len(line.text))}
    chosen = sorted(by_speaker.values(), key=lambda line: -len(line.text))[:MOST_QUOTED]
    return [line for line in lines if line in chosen]


def _is_borne_out(who: str, point: str, lines: Sequence[Line]) -> bool:
    """They must have said more of it than only the others did, and nobody's numbers be made up."""
    own = " ".join(line.text for line in lines if speaker_name(line) == who)
    names = " ".join(map(speaker_name, lines))
    stems, own_stems = _stems(point) - _stems(names), _stems(own)
    only_others = _stems(" ".join(line.text for line in lines)) - own_stems
    numbers = set(_NUMBER.findall(" ".join([names, *(line.text for line in lines)])))
    return len(stems & own_stems) > len(stems & only_others) and numbers.issuperset(
        _NUMBER.findall(point)
    )


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in telling_words(text) if len(word) > 3 or not word.isascii()}
