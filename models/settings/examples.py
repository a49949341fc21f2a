"""Examples of how a persona talks: typed by an admin, or taken from a card's dialogue."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator

from models.replies.markup import close_markup

MAX_EXAMPLES, MAX_CHARACTERS = 8, 300  # the characters are for each side
NOTHING = {"", "none", "off", "no"}

_DIALOGUE_READ = 20_000  # characters: far more than the examples that are kept
_ROOM_TO_CLOSE = 9  # a quotation mark, and every kind of markup at once
_CHARACTER = r"\{\{\s*char\s*\}\}|<bot>|<char>"
_PARTNER = r"\{\{\s*user\s*\}\}|<user>|user|you"
_NEW_CHAT = re.compile(r"<start>|end_of_dialog", re.IGNORECASE)
_ANY_SPEAKER = re.compile(r"(\w[\w ]{0,23}):\s")
_BETWEEN_EXAMPLES = re.compile(r"\n|\s\|\s")
_ARROW = re.compile(r"=>|->|→")
_WHOLE_SENTENCES = re.compile(r".+(?:[.!?…][\"”*_)]*(?=\s)|[。！？]|(?=\n))", re.DOTALL)


class Example(NamedTuple):
    """A line in the persona's own voice, and what it answered. `said` may be empty."""

    said: str
    answer: str


def from_dialogue(text: str, *own_names: str) -> tuple[Example, ...]:
    """Reads turns such as "{{user}}: Hi" and "{{char}}: Go away.", and cuts them to the limits."""
    character = "|".join([_CHARACTER, *map(re.escape, filter(None, own_names))])
    chats = _NEW_CHAT.split(text[:_DIALOGUE_READ])
    cut = (
        Example(_shortened(said), _shortened(answer))
        for chat in chats
        for said, answer in _exchanges(chat.strip(), character)
    )
    return tuple(islice((example for example in cut if example.answer), MAX_EXAMPLES))


def _exchanges(chat: str, character: str) -> Iterator[Example]:
    speakers = f"{character}|{_PARTNER}"
    # A card may name the partner, as in "Interviewer:". Whoever opens a dialogue is a speaker.
    if (opener := _ANY_SPEAKER.match(chat)) and re.search(f"(?i)(?:{character}):", chat):
        speakers += f"|{re.escape(opener[1])}"
    label = rf"(?im)(?:^|(?<=\s)(?=[{{<]))[ \t]{{0,8}}({speakers}) ?[:：]"
    opening, *turns = re.split(label, chat)
    if not turns:
        yield Example("", opening)
    said = ""
    for speaker, words in zip(turns[::2], turns[1::2], strict=True):
        if re.fullmatch(character, speaker, re.IGNORECASE):
            yield Example(said, words)
            said = ""
        else:
            said = words


def _shortened(text: str) -> str:
    """Leaves no sentence, macro or markup half written, as the model would copy that."""
    text = text.strip()
    if len(text) <= MAX_CHARACTERS:
        return text
    text = text[: MAX_CHARACTERS - _ROOM_TO_CLOSE]
    sentences = _WHOLE_SENTENCES.match(text)
    text = sentences[0] if sentences else text.rsplit(maxsplit=1)[0]
    while text.count("{{") > text.count("}}"):
        text = text.rpartition("{{")[0]
    if text.count("```") % 2:
        text = text.rpartition("```")[0]
    return close_markup(text.strip() + '"' * (text.count('"') % 2))


def _as_typed(value: Any) -> Any:
    if isinstance(value, str):
        if re.search(f"(?i)(?:{_CHARACTER}):", value):
            return from_dialogue(value)
        value = [] if value.strip().lower() in NOTHING else _BETWEEN_EXAMPLES.split(value)
    if not isinstance(value, list | tuple):
        return value
    return [_pair(item) for item in value if not isinstance(item, str) or item.strip()]


def _pair(item: Any) -> Any:
    if isinstance(item, str):
        return ["", *_ARROW.split(item, maxsplit=1)][-2:]
    return {"said": ""} | item if isinstance(item, dict) else item


def _within_limits(examples: tuple[Example, ...]) -> tuple[Example, ...]:
    if len(examples) > MAX_EXAMPLES:
        raise ValueError(f"give at most {MAX_EXAMPLES} examples")
    for number, example in enumerate(examples, 1):
        if not example.answer:
            raise ValueError(f"example {number} has no answer")
        if max(map(len, example)) > MAX_CHARACTERS:
            raise ValueError(f"example {number} has over {MAX_CHARACTERS} characters on one side")
    return examples


Examples = Annotated[
    tuple[Example, ...], BeforeValidator(_as_typed), AfterValidator(_within_limits)
]
