"""What the model is shown when it writes. A conversation's prompt only ever grows at its end,
so that the model's cache of it stays good."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from models.work import Line, ReplyKind, ReplyRequest

MAX_REPLY_TOKENS = 80
TEMPERATURE = 0.5
MIN_P = 0.1

_LINE_CHARACTERS = 1000
LINE_TOKENS = 256  # as many emoji would cost 3,000
_QUOTE_CHARACTERS = 200
_NAME_CHARACTERS = 32
_EVICTION_BLOCK = 4
_SENTENCE_END = re.compile(r"(?:[^\W\d_]{2}(?<!\b[DM]r|\bvs)\.|[!?])[\"”)]?\s|[。！？]")


class Turn(NamedTuple):
    role: Literal["system", "user", "assistant"]
    content: str


_INSTRUCTIONS = {
    ReplyKind.OPEN_TOPIC: "Ask the group one short question about {}.",
    ReplyKind.GREET: "{}. Say one short, friendly line to them about it.",
    ReplyKind.SHARE: 'You found a post titled "{}". Tell the group about it in one short line.',
}

# Small models copy the length and manner of these. They are plain, to suit any persona.
_EXAMPLES = {
    ReplyKind.ANSWER: (
        ("Sam: I lost my wallet today", "Oh no, I'm sorry to hear that. Are you okay?"),
        ("Jo: what's your favourite season?", "Autumn, I think. I like the colours."),
        ("Lee: baking bread tomorrow", "That sounds good! What kind are you making?"),
    ),
    ReplyKind.OPEN_TOPIC: (
        ("board games", "Which board game could you play all night?"),
        ("rainy days", "I'm curious, how do you all spend a rainy day?"),
        ("gardens", "Does anyone here grow something of their own?"),
        ("first jobs", "Tell me, what was your very first job like?"),
    ),
    ReplyKind.GREET: (
        ("Sam started playing Tetris", "Have fun with Tetris, Sam!"),
        ("Jo came online", "Hey Jo, good to see you! How's your day going?"),
        ("Lee started listening to Jolene", "Nice pick, Lee. Is Jolene a favourite of yours?"),
    ),
    ReplyKind.SHARE: (
        ("Why owls fly silently", "Ever wondered why owls fly so silently? Have a look."),
        ("I built a canoe", "Someone built their own canoe, and I had to share it."),
        ("Version 2 is out", "In case you missed it, version 2 is out!"),
    ),
}


def reply_turns(request: ReplyRequest) -> list[Turn]:
    persona = request.persona
    system = (
        f"You are {persona.name}, chatting with friends on Discord. {persona.description}\n"
        f"Reply to the last message in one or two short sentences. {request.mood_line}"
    )
    turns = [Turn("system", system.strip())]
    instruction = _INSTRUCTIONS.get(request.kind, "{}")
    for subject, answer in _examples(request):
        turns += [Turn("user", instruction.format(subject)), Turn("assistant", answer)]
    if request.kind is ReplyKind.ANSWER:
        history = [_unaddressed(line, persona.name) for line in request.history]
        return turns + _chat_turns(history, request.quoted)
    subject = _one_line(request.subject, _QUOTE_CHARACTERS)
    return [*turns, Turn("user", instruction.format(subject))]


def _examples(request: ReplyRequest) -> Sequence[tuple[str, str]]:
    """The last example sets the tone, so they rotate, except where a cache depends on them."""
    examples = _EXAMPLES[request.kind]
    first = 0 if request.kind is ReplyKind.ANSWER else request.seed % len(examples)
    return examples[first:] + examples[:first]


def history_budget(room: int) -> int:
    """Tokens for the lines before the last. Reading them is what makes a reply slow."""
    return room // 3


def cap_lines(request: ReplyRequest, count_tokens: Callable[[str], int]) -> ReplyRequest:
    def capped(line: Line) -> Line:
        text = _one_line(line.text, _LINE_CHARACTERS)
        while (tokens := count_tokens(text)) > LINE_TOKENS:
            text = _one_line(text, len(text) * (LINE_TOKENS - 8) // tokens)
        return replace(line, text=text)

    quoted = request.quoted and capped(request.quoted)
    return replace(request, history=tuple(map(capped, request.history)), quoted=quoted)


def fit_request(
    request: ReplyRequest, size: Callable[[ReplyRequest], int], room: int
) -> ReplyRequest:
    """Shortens a request until its prompt's `size` leaves space for a reply in `room` tokens.

    Old lines go first, in blocks so that the cut seldom moves. The last line and the
    persona are clipped only as a last resort.
    """
    shortest = replace(request, history=request.history[-1:])
    limit = room - MAX_REPLY_TOKENS
    needed = size(shortest)
    if needed > limit:
        return _clip(shortest, size, limit)
    limit = min(limit, needed + history_budget(room))
    for start in range(0, len(request.history) - 1, _EVICTION_BLOCK):
        shorter = replace(request, history=request.history[start:])
        if size(shorter) <= limit:
            return shorter
    return shortest


def _clip(request: ReplyRequest, size: Callable[[ReplyRequest], int], limit: int) -> ReplyRequest:
    request = replace(request, quoted=None)
    while size(request) > limit:
        description = request.persona.description
        text = request.history[0].text if request.history else ""
        if len(text) > max(len(description), 1):
            line = replace(request.history[0], text=text[: len(text) * 3 // 4])
            request = replace(request, history=(line,))
        elif description:
            clipped = {"description": description[: len(description) * 3 // 4]}
            request = replace(request, persona=request.persona.model_copy(update=clipped))
        else:
            raise ValueError("The model's context is too small for a reply. Use another model.")
    return request


def alternate(turns: Sequence[Turn]) -> list[Turn]:
    """Joins neighbouring turns of one role, which some chat templates refuse."""
    return [
        Turn(role, "\n".join(turn.content for turn in group))
        for role, group in groupby(turns, key=lambda turn: turn.role)
    ]


def has_said_enough(text: str) -> bool:
    """True once a reply has finished a line, or two sentences of some substance."""
    text = text.lstrip()
    ends = [match.end() for match in _SENTENCE_END.finditer(text + " ")]
    return "\n" in text.replace(":\n", "") or (len(ends) >= 2 and ends[-1] >= 40)


def _chat_turns(history: Sequence[Line], quoted: Line | None) -> list[Turn]:
    """Overheard lines share a turn, which saves tokens. A line that is answered has its own."""
    turns: list[Turn] = []
    for own, group in groupby(history, key=lambda line: line.own):
        if own:
            turns += [Turn("assistant", _one_line(line.text, _LINE_CHARACTERS)) for line in group]
            continue
        *overheard, answered = group
        if overheard:
            turns.append(Turn("user", "\n".join(map(_spoken, overheard))))
        if quoted and answered is history[-1] and not _is_just_before(quoted, history):
            quote = _one_line(quoted.text, _QUOTE_CHARACTERS)
            turns.append(Turn("user", f'(Earlier, {_name(quoted)} said: "{quote}")'))
        turns.append(Turn("user", _spoken(answered)))
    return turns


def _unaddressed(line: Line, own_name: str) -> Line:
    """Small models echo a name that opens a message, and so end up talking to themselves."""
    name = re.escape(own_name)
    return replace(line, text=re.sub(rf"(?i)\A(?:@{name},?|{name}[,:])\s+(?=\S)", "", line.text))


def _is_just_before(quoted: Line, history: Sequence[Line]) -> bool:
    return len(history) > 1 and history[-2].message_id == quoted.message_id


def _spoken(line: Line) -> str:
    return f"{_name(line)}: {_one_line(line.text, _LINE_CHARACTERS)}"


def _name(line: Line) -> str:
    return "you" if line.own else _one_line(line.speaker, _NAME_CHARACTERS)


def _one_line(text: str, limit: int) -> str:
    """Without line breaks nobody can fake another's line. A long text keeps its two ends."""
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[-limit // 2 :]}"
