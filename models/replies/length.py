"""How long a reply may be, and when one that is being written has said enough."""

import re
from typing import NamedTuple

from models.replies.markup import has_open_markup

MAX_REPLY_TOKENS = 400


class Length(NamedTuple):
    sentences: int
    tokens: int
    in_words: str  # for the prompt
    is_a_piece: bool = False  # a list, a poem or code was asked for, so the model says when it ends


LENGTHS = {
    "short": Length(2, 100, "one or two short sentences"),
    "medium": Length(4, 180, "two to four sentences"),
    "long": Length(8, 320, "a full paragraph"),
}
SHORT = LENGTHS["short"]

_USUAL_SENTENCE_CHARACTERS = 70
_LEAST_SENTENCE_CHARACTERS = 20
# Only once the next word has begun is it clear that a full stop ended a sentence.
_SENTENCE_END = re.compile(r"(?:[^\W\d_]{2}(?<!\b[DM]r|\bvs)(?<!\bMrs)\.|[!?])[\"”)]?\s|[。！？]")
_BLOCK = re.compile(r"```|:\**\s*\n|^\s*(?:[-•]|\*(?= )|\d+[.)](?= ))", re.MULTILINE)
_ACTION = re.compile(r"(?<!\*)\*[^*\n]+\*(?!\*)|(?<!\w)_[^_\n]+_(?!\w)")


def token_limit(text: str, length: Length) -> int:
    """A list or a block of code that it has begun is finished, asked for or not."""
    return MAX_REPLY_TOKENS if length.is_a_piece or _BLOCK.search(text) else length.tokens


def has_said_enough(text: str, length: Length) -> bool:
    if length.is_a_piece or _BLOCK.search(text) or has_open_markup(text):
        return False
    spoken = _ACTION.sub("", text).lstrip()
    ends = [match.end() for match in _SENTENCE_END.finditer(spoken + " ")]
    if not ends or ends[-1] < len(spoken.rstrip()):
        return length == SHORT and spoken.endswith("\n") and len(spoken) > 40 and not ends
    enough = len(ends) >= length.sentences
    characters = ends[-1] / length.sentences
    return characters >= (_LEAST_SENTENCE_CHARACTERS if enough else _USUAL_SENTENCE_CHARACTERS)
