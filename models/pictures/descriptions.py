"""What the vision model is asked, and what is kept of its answer.

Its prompts are fixed, so no member's words can talk it into naming someone.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from models.pictures.people import shows_person, without_names
from models.work import AskedPicture, PictureRequest

_SENTENCE_END = re.compile(r"[a-z][.!?]|\n")
_MARKUP = re.compile(r"[][(){}<>|*_`#@\\]|\S*://\S*")  # it is shown inside brackets
_WRITING = re.compile(r"\b(?:text|writ\w+|words|screen(?:shot)?|document|page|sign|note|menu)\b")


class Prompt(NamedTuple):
    request: str
    opening: str  # the answer is made to start with these words
    max_tokens: int
    sentences: int

    def is_complete(self, text: str) -> bool:
        return len(_SENTENCE_END.findall(text.lstrip())) >= self.sentences


BRIEFLY = Prompt("Describe this picture briefly.", "This is a picture of", 24, 1)
_FULLY = Prompt("Describe this picture. Do not name anyone.", "The picture shows", 60, 3)
_TRANSCRIBE = Prompt("Transcribe the text in this picture.", "", 80, 8)


def describe(request: PictureRequest, answer: Callable[[Prompt], str]) -> str:
    """Empty if the model had nothing to say."""
    if not isinstance(request, AskedPicture):
        return without_names(_plain(answer(BRIEFLY))).rstrip(".")
    description = without_names(_plain(answer(_FULLY)))
    shows_writing = bool(_WRITING.search(description))
    if not (shows_writing or request.wants_writing):
        return description
    writing = _plain(answer(_TRANSCRIBE))
    # Shown a face and no words, the model may describe the picture again, and guess a name.
    if shows_person(description) or not shows_writing:
        writing = without_names(writing)
    return f"{description} Words in it, perhaps misread: {writing}" if writing else description


def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).split())
