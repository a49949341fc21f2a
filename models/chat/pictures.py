"""How a picture's description joins its message, and which picture a message is about."""

import re
from collections.abc import Sequence
from dataclasses import replace

from models.chat.messages import UNSEEN, ChatMessage, Sender
from models.moment import MINUTE
from models.pictures.picture import Picture
from models.reading.reading import Asked, Reading

MAX_PICTURES_PER_ANSWER = 3
_LINES_BACK = 6
_JUST_BEFORE = 10 * MINUTE

_LINK = re.compile(r"https?://\S+", re.I)
_NAMES_A_PICTURE = re.compile(
    r"\b(?:pic(?:ture)?|photo|image|screenshot|gif|meme|drawing)s?\b", re.I
)
_POINTS = re.compile(r"\b(?:this|that|these|those|it|he|she|him|her|think|thoughts|look)\b", re.I)
_ABOUT_WRITING = re.compile(
    r"\b(?:says?|read|text|writ\w+|words?|transl\w+|transcri\w+|error|means?|meme|joke)\b", re.I
)


def with_pictures(message: ChatMessage, pictures: tuple[Picture, ...]) -> ChatMessage:
    """Their descriptions go among its extras, and so are shown and erased as its text is."""
    old, new = _label(message.pictures), _label(pictures)
    if old in message.extras or not pictures:
        extras = message.extras.replace(old, new, 1)
    else:
        extras = f"{message.extras} [{new}]".strip()
    return replace(message, pictures=pictures, extras=extras)


def with_description(message: ChatMessage, seen: Picture) -> ChatMessage:
    """A picture that the message has lost is not brought back, and no full description is lost."""
    return with_pictures(
        message,
        tuple(
            seen._replace(url=each.url)
            if each.key == seen.key and seen.in_full >= each.in_full
            else each
            for each in message.pictures
        ),
    )


def descriptions(message: ChatMessage) -> str:
    return " ".join(each.description for each in message.pictures if each.description)


def text_to_react_by(message: ChatMessage) -> str:
    """The reader does best with the bare description, as if the member had written it."""
    return f"{_LINK.sub('', message.text).strip()}\n{descriptions(message)}".strip()


def may_gain_picture(message: ChatMessage) -> bool:
    """The preview of a link to a GIF often arrives a moment after the message."""
    return not message.extras and bool(_LINK.fullmatch(message.text))


def asks_about_writing(text: str) -> bool:
    return bool(_ABOUT_WRITING.search(text))


def surely_about_picture(message: ChatMessage, reading: Reading) -> bool:
    return reading.asked is Asked.PICTURE or bool(_NAMES_A_PICTURE.search(message.text))


def picture_just_before(
    message: ChatMessage, reading: Reading, lines: Sequence[ChatMessage]
) -> ChatMessage | None:
    """The earlier message with a picture that this one seems to be about."""
    if message.pictures or message.quoted:
        return None
    earlier = [
        each
        for each in lines
        if each.id != message.id
        and each.sender is not Sender.SELF
        and 0 <= message.time - each.time <= _JUST_BEFORE
    ]
    if surely_about_picture(message, reading):
        earlier = earlier[-_LINES_BACK:]
    elif _POINTS.search(message.text) or reading.language or len(message.text.split()) == 1:
        earlier = earlier[-1:]
    else:
        return None
    return next((each for each in reversed(earlier) if each.pictures), None)


def may_be_about_another_picture(
    message: ChatMessage, lines: Sequence[ChatMessage], since: float
) -> bool:
    """Then "what's this?" is a new question, though the same words were answered at `since`."""
    newer = (each for each in lines if each.time > since)
    return any(each and each.pictures for each in (message, message.quoted, *newer))


def _label(pictures: Sequence[Picture]) -> str:
    seen = [each.description for each in pictures if each.description]
    if seen and (unseen := len(pictures) - len(seen)):
        seen.append(f"{unseen} more, not looked at")
    return "picture: " + ("; next picture: ".join(seen) or UNSEEN)
