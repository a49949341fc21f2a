"""Cuts a request down to what a model's context holds."""

from collections.abc import Callable
from dataclasses import replace

from models.replies.length import MAX_REPLY_TOKENS
from models.replies.prompt import LINE_CHARACTERS, one_line
from models.work import Line, ReplyRequest

LINE_TOKENS = 256  # a line of 1,000 emoji would cost 3,000
_EVICTION_BLOCK = 4


def reply_room(room: int) -> int:
    return min(MAX_REPLY_TOKENS, room // 4)


def history_budget(room: int) -> int:
    """Tokens for the lines before the last. Reading them is what makes a reply slow."""
    return room // 3


def cap_lines(request: ReplyRequest, count_tokens: Callable[[str], int]) -> ReplyRequest:
    def capped(line: Line) -> Line:
        text = line.text if line.own else one_line(line.text, LINE_CHARACTERS)
        while (tokens := count_tokens(text)) > LINE_TOKENS:
            text = one_line(text, len(text) * (LINE_TOKENS - 8) // tokens)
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
    limit = room - reply_room(room)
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
        elif request.persona.examples:
            fewer = {"examples": request.persona.examples[:-1]}
            request = replace(request, persona=request.persona.model_copy(update=fewer))
        elif description:
            clipped = {"description": description[: len(description) * 3 // 4]}
            request = replace(request, persona=request.persona.model_copy(update=clipped))
        else:
            raise ValueError("The model's context is too small for a reply. Use another model.")
    return request
